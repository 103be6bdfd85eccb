#include "tools/report/rule_names.h"

#include <fmt/format.h>

#include "driver_shim/checker/rules.h"
#include "scenarios/engine/load/error.h"
#include "tools/base/case_rules.h"
#include "tools/base/status.h"

namespace hcasim::tools {

std::vector<RuleText> all_rules() {
  namespace protocol = validate::protocol;
  std::vector<RuleText> rules;
  for (const auto& [rule, name] : names(checker::Rule{})) rules.push_back({name, meaning_of(rule)});
  rules.insert(
      rules.end(),
      {{protocol::crash, "A case of hcasim validate was ended by a signal, in the verb named."},
       {protocol::hang, "A verb in a case of hcasim validate did not return."},
       {protocol::data_wrong,
        "In a case of hcasim validate, memory does not hold what the requests should have left."},
       {protocol::status_unexpected,
        "In a case of hcasim validate, a request did not end as it should have. "
        "Another finding of the case usually gives the cause."},
       {protocol::verb_failed,
        "In a case of hcasim validate, a verb other than a post or a poll failed with no cause."}});
  return rules;
}

RuleText find_rule(std::string_view name) {
  scenarios::Words known;
  for (const RuleText& rule : all_rules()) {
    if (rule.name == name) return rule;
    known.push_back(rule.name);
  }
  throw UsageError{
      fmt::format("unknown rule {}{}", scenarios::quote(name), scenarios::suggest(name, known))};
}

}  // namespace hcasim::tools
