#include "tools/sensitivity/trials.h"

#include <algorithm>
#include <utility>

namespace hcasim::tools {

Trials::Trials(const Assumptions& assumptions, const std::vector<scenarios::PointResult>& nominal,
               RunTrials run)
    : assumptions_{assumptions}, run_{std::move(run)} {
  for (std::size_t point = 0; point < nominal.size(); ++point) {
    auto& known = results_[{point, {}}];
    if (nominal[point].passed()) known = nominal[point].metrics;
  }
}

void Trials::ask(std::size_t point, const Variant& variant) {
  Trial trial = reduce(point, variant);
  if (results_.try_emplace(trial).second) asked_.push_back(std::move(trial));
}

void Trials::run_asked(std::string_view purpose) {
  const std::vector<Trial> trials = std::exchange(asked_, {});
  if (trials.empty()) return;
  std::vector<scenarios::PointResult> results = run_(trials, purpose);
  runs_ += trials.size();
  for (std::size_t index = 0; index < trials.size(); ++index) {
    const Trial& trial = trials[index];
    if (results[index].passed()) {
      results_[trial] = std::move(results[index].metrics);
    } else {
      const std::string& failure = results[index].failures.front();
      failed_.push_back({trial.point, trial.variant, failure.substr(0, failure.find('\n'))});
    }
  }
}

void Trials::assume_no_effect(std::size_t point, Shift shift) {
  results_.try_emplace(reduce(point, {shift}), results_.at({point, {}}));
}

const scenarios::Metrics* Trials::metrics(std::size_t point, const Variant& variant) const {
  const auto found = results_.find(reduce(point, variant));
  return found != results_.end() && found->second ? &*found->second : nullptr;
}

// Variants that give the same configuration become the same trial.
Trial Trials::reduce(std::size_t point, Variant variant) const {
  std::erase_if(variant, [&](Shift shift) { return !assumptions_.reaches(point, shift); });
  std::sort(variant.begin(), variant.end());
  return {point, std::move(variant)};
}

}  // namespace hcasim::tools
