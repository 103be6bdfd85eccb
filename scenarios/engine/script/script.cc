#include "scenarios/engine/script/script.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "scenarios/engine/observers/quantiles.h"
#include "scenarios/engine/script/expectations.h"
#include "scenarios/engine/script/leftovers.h"
#include "scenarios/engine/script/objects.h"
#include "scenarios/engine/script/posting.h"
#include "scenarios/engine/system.h"
#include "sim/statistics.h"

namespace hcasim::scenarios {
namespace {

void find_measures(const std::vector<Step>& steps, std::vector<std::string>& names) {
  for (const Step& step : steps) {
    if (const auto* repeat = std::get_if<Repeat>(&step.action)) {
      find_measures(repeat->steps, names);
    } else if (const auto* measure = std::get_if<Measure>(&step.action)) {
      if (std::ranges::find(names, measure->name) == names.end()) names.push_back(measure->name);
      find_measures(measure->steps, names);
    }
  }
}

// In the order in which they are written.
std::vector<std::string> measure_names(const Script& script) {
  std::vector<std::string> names;
  find_measures(script.steps, names);
  return names;
}

Metrics summarise(const std::string& name, const sim::Distribution& times) {
  return {{name + "_mean_us", times.mean_us()},
          {name + "_p50_us", times.percentile_us(50)},
          {name + "_p99_us", times.percentile_us(99)}};
}

class Interpreter {
 public:
  Interpreter(System& system, const Script& script)
      : system_{system}, script_{script}, objects_{system, script} {}

  void run() {
    objects_.create(location_);
    system_.end_setup();
    run(script_.steps);
  }

  std::vector<std::string> leftovers() { return describe_leftovers(objects_); }

  // Puts the place that the script had reached before a failure.
  std::string locate(const std::string& failure) const {
    std::string place = location_ == nullptr ? "" : to_string(*location_) + ": ";
    for (const Round& round : rounds_) {
      place += fmt::format("round {} of {}: ", round.number, round.count);
    }
    return place + failure;
  }

  void report(PointResult& result) const {
    for (const std::string& name : measure_names(script_)) {
      const auto times = measured_.find(name);
      if (times == measured_.end()) continue;
      std::ranges::move(summarise(name, times->second), std::back_inserter(result.metrics));
      add_distribution(result, name, times->second);
    }
  }

 private:
  struct Round {
    std::uint64_t number;
    std::uint64_t count;
  };

  void run(const std::vector<Step>& steps) {
    for (const Step& step : steps) {
      location_ = &step.location;
      std::visit([this](const auto& action) { this->perform(action); }, step.action);
    }
  }

  void perform(const Post& step) { post(objects_, step); }
  void perform(const Receive& step) { post(objects_, step); }
  void perform(const Register& step) { objects_.register_again(step.region); }
  void perform(const Release& step) { release(objects_, step); }
  void perform(const ExpectCompletion& step) { expect(objects_, step); }
  void perform(const ExpectEvent& step) { expect(objects_, step); }
  void perform(const ExpectMemory& step) { expect(objects_, step); }
  void perform(const Wait& step) { system_.pause(step.duration); }

  void perform(const Repeat& step) {
    rounds_.push_back({0, step.count});
    while (rounds_.back().number < step.count) {
      ++rounds_.back().number;
      run(step.steps);
    }
    rounds_.pop_back();
  }

  void perform(const Measure& step) {
    const Time began = sim::now();
    run(step.steps);
    measured_[step.name].add(sim::now() - began);
  }

  System& system_;
  const Script& script_;
  ScriptObjects objects_;
  std::map<std::string, sim::Distribution> measured_;
  // A failure leaves these two as they stand.
  const Location* location_ = nullptr;
  std::vector<Round> rounds_;
};

}  // namespace

PointResult run_script(System& system, const Script& script) {
  Interpreter interpreter{system, script};
  system.spawn("the script", [&] { interpreter.run(); });
  std::vector<std::string> notes;
  system.run([&] { notes = interpreter.leftovers(); });
  PointResult result = system.result();
  result.notes = std::move(notes);
  for (std::string& failure : result.failures) failure = interpreter.locate(failure);
  interpreter.report(result);
  return result;
}

std::vector<std::string> script_metric_names(const Script& script) {
  std::vector<std::string> names;
  for (const std::string& measure : measure_names(script)) {
    for (const Metric& metric : summarise(measure, {})) names.push_back(metric.name);
  }
  return names;
}

}  // namespace hcasim::scenarios
