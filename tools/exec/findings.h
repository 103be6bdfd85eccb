#pragma once

#include <string>
#include <vector>

#include "scenarios/engine/results.h"
#include "tools/exec/report_options.h"

// What `exec` and `vm` say of the provider.
namespace hcasim::tools {

// Throws UsageError for a name after --allow that is no rule's.
void check_allowed_rules(const ReportOptions& options);

// Prints each finding that is not allowed as it comes, since the program may then hang.
class FindingPrinter {
 public:
  explicit FindingPrinter(const ReportOptions& options) : options_{options} {}

  void print_new(const std::vector<checker::Finding>& findings);
  // Prints the rest, and the totals of those that have recurred. With --strict they are failures,
  // and it gives false.
  bool conclude(scenarios::PointResult& result);

 private:
  bool is_allowed(const checker::Finding& finding) const;
  bool is_shown(const checker::Finding& finding) const;

  const ReportOptions& options_;
  std::vector<std::uint64_t> counts_seen_;
};

// Prints and notes the calls in which a signal found the program's threads.
void name_unfinished_calls(const std::vector<std::string>& calls, scenarios::PointResult& result);

}  // namespace hcasim::tools
