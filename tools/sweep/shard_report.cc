#include "tools/sweep/shard_report.h"

#include <fmt/format.h>

#include "tools/base/printable.h"
#include "tools/report/wrap.h"

namespace hcasim::tools {

std::string shard_report(const Plan& plan, Shard shard,
                         const std::map<std::size_t, std::string>& failures) {
  std::string text;
  for (const auto& [point, failure] : failures) {
    const Job& job = plan.job_of(point);
    const scenarios::Study& study = job.outcome.study;
    const std::size_t own = point - job.first_point;
    text += wrap(study.size() == 1
                     ? study.source() + ':'
                     : fmt::format("{}, point {} ({}):", study.source(), own, study.describe(own)),
                 4);
    text += wrap("  " + failure.substr(0, failure.find('\n')), 4) + '\n';
  }
  const std::size_t held = shard.points(plan.points).size();
  text += failures.empty() ? fmt::format("PASSED shard {} ({} of the run's {} points)\n",
                                         to_string(shard), held, plan.points)
                           : fmt::format("FAILED shard {} ({} of its {} points)\n",
                                         to_string(shard), failures.size(), held);
  return printable(text);
}

}  // namespace hcasim::tools
