#include "tools/exec/findings.h"

#include <fmt/format.h>

#include <algorithm>

#include "tools/base/status.h"
#include "tools/exec/status.h"

namespace hcasim::tools {

void check_allowed_rules(const ReportOptions& options) {
  for (const std::string& name : options.allow) {
    if (!sim::named<checker::Rule>(name))
      throw UsageError{fmt::format("--allow: there is no rule '{}' (see hcasim explain)", name)};
  }
}

bool FindingPrinter::is_allowed(const checker::Finding& finding) const {
  return std::ranges::count(options_.allow, sim::name_of(finding.rule)) != 0;
}

bool FindingPrinter::is_shown(const checker::Finding& finding) const {
  return !is_allowed(finding) && (options_.strict || !options_.quiet);
}

void FindingPrinter::print_new(const std::vector<checker::Finding>& findings) {
  while (counts_seen_.size() < findings.size()) {
    const checker::Finding& finding = findings[counts_seen_.size()];
    if (is_shown(finding)) std::fputs(in_full(finding).c_str(), stderr);
    counts_seen_.push_back(finding.count);
  }
}

bool FindingPrinter::conclude(scenarios::PointResult& result) {
  print_new(result.findings);
  bool passed = true;
  for (std::size_t index = 0; const checker::Finding& finding : result.findings) {
    if (finding.count != counts_seen_[index++] && is_shown(finding))
      tell_user("in all: " + to_string(finding));
    if (!options_.strict || is_allowed(finding)) continue;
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
