#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tools/report/outcome.h"

namespace hcasim::tools {

// --baseline and --update-baseline, over one run or merge. Without a file it does nothing.
class BaselineGuard {
 public:
  // `studies` are all the run's scenarios. Throws LoadError for a file that will not do, so make
  // this before anything is simulated or written.
  BaselineGuard(const std::optional<std::string>& file, bool update,
                const std::vector<const scenarios::Study*>& studies);
  ~BaselineGuard();

  // Call it once for each scenario, when all its points are in and before its reports are written.
  void judge(Outcome& outcome);
  // Call it last, and only if the run was whole. It prints what moved and makes the update. False
  // means that the run has failed.
  [[nodiscard]] bool conclude();

 private:
  class Judge;
  std::unique_ptr<Judge> judge_;
};

// Whether a file says that it is a baseline, even a newer or a damaged one.
bool is_baseline_file(const std::filesystem::path& file);

}  // namespace hcasim::tools
