#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tools/base/status.h"
#include "tools/baseline/guard.h"
#include "tools/sweep/plan.h"

namespace hcasim::tools {

// Takes a plan's results in any order, and reports on each scenario in the plan's, once it is
// complete. `run` and `merge` both report through this, which is why they give the same bytes.
class Reporter {
 public:
  // Throws if the baseline is bad. It writes nothing yet.
  Reporter(Plan& plan, std::optional<std::filesystem::path> out,
           const std::optional<std::string>& baseline, bool update_baseline);

  // It calls `make_way` before it prints.
  void add(std::size_t point, scenarios::PointResult result,
           const std::function<void()>& make_way = {});
  void add_sensitivity(Job& job, Sensitivity sensitivity);
  ExitStatus conclude();

 private:
  void report(Job& job);
  void publish(const Job& job, const std::string& text) const;

  Plan& plan_;
  std::optional<std::filesystem::path> out_;
  BaselineGuard guard_;
  std::vector<std::size_t> finished_;  // points, for each job
  std::size_t reported_ = 0;
  std::vector<std::string> failed_;
};

}  // namespace hcasim::tools
