// The checker's rules, and the few that only the cases can judge.
#pragma once

#include <string_view>
#include <vector>

namespace hcasim::tools {

struct RuleText {
  std::string_view name;
  std::string_view meaning;
};

std::vector<RuleText> all_rules();
// Throws UsageError, with the nearest name.
RuleText find_rule(std::string_view name);

}  // namespace hcasim::tools
