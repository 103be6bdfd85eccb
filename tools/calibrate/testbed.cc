#include "tools/calibrate/testbed.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "scenarios/engine/load/study.h"
#include "scenarios/engine/run_point.h"
#include "sim/invariant.h"
#include "tools/pool/point_pool.h"

namespace hcasim::tools::calibrate {
namespace {

using scenarios::PerftestSettings;
using scenarios::Scenario;

std::string workload_text(const Trial& trial) {
  std::string text = fmt::format("kind: perftest, client: a, server: b, test: {}, size: {}",
                                 sim::name_of(trial.test), trial.size);
  const auto add = [&](std::string_view key, std::optional<std::uint32_t> value) {
    if (value) text += fmt::format(", {}: {}", key, *value);
  };
  add("inline_size", trial.inline_size);
  add("tx_depth", trial.tx_depth);
  add("rx_depth", trial.rx_depth);
  add("cq_moderation", trial.cq_moderation);
  add("post_list", trial.post_list);
  return text;
}

// The loader applies perftest's defaults, and the card's limits.
Scenario scenario_of(const Testbed& testbed, const Trial& trial) {
  const std::string text = fmt::format(
      "nodes: {{a: {{device: {0}}}, b: {{device: {0}}}}}\n"
      "fabric: {{link: {1}, topology: {2}, mtu: {3}}}\n"
      "workload: {{{4}}}\n",
      testbed.preset->name, sim::name_of(testbed.link), sim::name_of(testbed.topology),
      trial.mtu.value_or(fabric::Config{}.mtu), workload_text(trial));
  Scenario scenario = scenarios::parse_study(text, "perftest").point(0);
  for (scenarios::NodeSpec& node : scenario.nodes) {
    node.preset = testbed.preset;
    node.config = testbed.config;
  }
  return scenario;
}

double run_iterations(Scenario& scenario, std::uint64_t iterations, std::string_view metric) {
  std::get<PerftestSettings>(scenario.workload).iterations = iterations;
  const scenarios::PointResult result = scenarios::run_point(scenario, {.check = false});
  if (!result.passed()) throw std::runtime_error{result.failures.front()};
  return find_metric(result.metrics, metric).value();
}

// The model has no noise, so a few exchanges give the median. The first finds the caches cold.
double simulate_latency(Scenario& scenario, const Measurement& row) {
  return run_iterations(scenario, row.trial.size <= 4 * KiB ? 11 : 3, "latency_median_us");
}

// Enough messages for a steady flow, and a whole number of the batches in which they complete.
std::uint64_t steady_stretch(const PerftestSettings& settings) {
  const std::uint64_t messages = std::clamp<std::uint64_t>(256 * KiB / settings.size, 1, 100);
  const std::uint64_t batch = std::max(settings.cq_moderation, settings.post_list);
  return 2 * messages >= batch ? round_up(messages, batch) : messages;
}

// A run takes a time to start and stop, and then so much for each message. Two short runs give
// both, and so the bandwidth of a run of any length.
double simulate_bandwidth(Scenario& scenario, const Measurement& row) {
  const std::uint64_t stretch = steady_stretch(std::get<PerftestSettings>(scenario.workload));
  const auto gbps = [&](std::uint64_t count) {
    return run_iterations(scenario, count, "bandwidth_gbps");
  };
  if (row.iterations <= 3 * stretch) return gbps(row.iterations);
  const double first = 1 / gbps(stretch);
  const double each_further = 2 / gbps(2 * stretch) - first;
  const double stretches = static_cast<double>(row.iterations) / static_cast<double>(stretch);
  return stretches / (first + (stretches - 1) * each_further);
}

double simulate_row(const Testbed& testbed, const Measurement& row) {
  Scenario scenario = scenario_of(testbed, row.trial);
  return row.trial.is_bandwidth() ? simulate_bandwidth(scenario, row)
                                  : simulate_latency(scenario, row);
}

}  // namespace

void Testbed::set(std::string_view parameter, std::string_view value) {
  const std::vector<presets::Parameter> parameters = presets::parameters_of(config);
  const auto found = std::ranges::find(parameters, parameter, &presets::Parameter::name);
  invariant(found != parameters.end(), "only a parameter is set");
  found->set(value);
}

void check_runnable(const Testbed& testbed, const Measurement& row) {
  scenario_of(testbed, row.trial);
}

std::vector<double> simulate(std::span<const Experiment> experiments, unsigned jobs) {
  std::vector<double> values(experiments.size());
  const auto task = [&](std::size_t index) {
    const double value = simulate_row(*experiments[index].testbed, *experiments[index].row);
    return scenarios::PointResult{.metrics = {{"value", value}}};
  };
  const auto sink = [&](std::size_t index, const scenarios::PointResult& result) {
    const scenarios::Location& place = experiments[index].row->location;
    if (!result.passed()) {
      throw std::runtime_error{
          fmt::format("{}:{}: {}", place.source, place.line, result.failures.front())};
    }
    values[index] = result.metrics.front().value;
  };
  run_in_children(experiments.size(), jobs, task, sink);
  return values;
}

}  // namespace hcasim::tools::calibrate
