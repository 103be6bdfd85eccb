#include "tools/exec/findings.h"

#include <fmt/format.h>

#include <algorithm>

#include "tools/command/status.h"
#include "tools/exec/status.h"

namespace hcasim::tools {

void check_allowed_rules(const ExecArguments& arguments) {
  for (const std::string& name : arguments.allow) {
    if (!sim::named<checker::Rule>(name))
      throw UsageError{fmt::format("--allow: there is no rule '{}' (see hcasim explain)", name)};
  }
}

bool judge_findings(const ExecArguments& arguments, scenarios::PointResult& result) {
  bool passed = true;
  for (const checker::Finding& finding : result.findings) {
    if (std::ranges::count(arguments.allow, sim::name_of(finding.rule)) != 0) continue;
    if (arguments.strict || !arguments.quiet) std::fputs(in_full(finding).c_str(), stderr);
    if (!arguments.strict) continue;
    result.failures.push_back(to_string(finding));
    passed = false;
  }
  return passed;
}

void name_unfinished_calls(const std::vector<std::string>& calls, scenarios::PointResult& result) {
  for (const std::string& call : calls) {
    tell_user("a thread ended inside " + call);
    result.notes.push_back(fmt::format("A thread ended inside {}.", call));
  }
}

}  // namespace hcasim::tools
