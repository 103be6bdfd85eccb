#pragma once

#include <compare>
#include <cstddef>
#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "scenarios/engine/results.h"
#include "tools/sensitivity/assumptions.h"

namespace hcasim::tools {

// One run of one point.
struct Trial {
  std::size_t point = 0;
  Variant variant;
  auto operator<=>(const Trial&) const = default;
};

// Gives the results in the order of the trials. `purpose` is a plural noun for showing progress.
using RunTrials = std::function<std::vector<scenarios::PointResult>(const std::vector<Trial>&,
                                                                    std::string_view purpose)>;

// The runs of an analysis. They are asked for first, so that many can be made at once, and none is
// made twice.
class Trials {
 public:
  Trials(const Assumptions& assumptions, const std::vector<scenarios::PointResult>& nominal,
         RunTrials run);

  void ask(std::size_t point, const Variant& variant);
  void run_asked(std::string_view purpose);
  // Takes the nominal result for that of a run, without making it.
  void assume_no_effect(std::size_t point, Shift shift);

  // Null if the run failed, or was not made.
  const scenarios::Metrics* metrics(std::size_t point, const Variant& variant) const;
  std::size_t runs() const { return runs_; }
  const std::vector<FailedRun>& failed() const { return failed_; }

 private:
  Trial reduce(std::size_t point, Variant variant) const;

  const Assumptions& assumptions_;
  RunTrials run_;
  std::map<Trial, std::optional<scenarios::Metrics>> results_;
  std::vector<Trial> asked_;
  std::vector<FailedRun> failed_;
  std::size_t runs_ = 0;
};

}  // namespace hcasim::tools
