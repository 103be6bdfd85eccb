#pragma once

#include <string>
#include <vector>

#include "scenarios/engine/iser/iser.h"
#include "scenarios/engine/system.h"
#include "tests/scenarios/iser/bench.h"

namespace hcasim::scenarios::iser {

using Lines = std::vector<std::string>;

struct Outcome : PointResult {
  double metric(std::string_view name) const { return find_metric(metrics, name).value(); }
  double part(std::string_view name) const { return find_metric(breakdown_us, name).value(); }
  std::string policy() const { return negotiated.at(0).value; }

  // A line for each doorbell. A star marks a signalled request, and a number counts its SGEs.
  Lines initiator_posts;
  Lines target_posts;
};

inline std::string describe(const ChainPosted& chain) {
  std::string line;
  for (const verbs::SendRequest& request : chain.requests) {
    if (!line.empty()) line += ' ';
    line += sim::name_of(request.opcode);
    if (request.local.size() > 1) line += '/' + std::to_string(request.local.size());
    if (request.signaled) line += '*';
    if (request.invalidate_sink) line += " invalidating its sink";
    if (request.fence || request.solicited || request.inline_data) line += " with a flag";
  }
  return line;
}

inline Outcome attempt(const Text& text, const RunOptions& options = {}) {
  const Scenario scenario = scenario_of(text);
  Outcome outcome;
  sim::Probe<ChainPosted> posts;
  posts.attach([&](const ChainPosted& chain) {
    const bool from_host = chain.lid == fabric::lid_of_node(0);
    (from_host ? outcome.initiator_posts : outcome.target_posts).push_back(describe(chain));
  });
  System system{scenario, options};
  static_cast<PointResult&>(outcome) =
      run_iser(system, std::get<IserSettings>(scenario.workload), posts);
  return outcome;
}

// Every run must pass, with a breakdown that sums to its latency.
inline Outcome run(const Text& text, const RunOptions& options = {}) {
  INFO(text.workload << " | " << text.host << " | " << text.rest);
  Outcome outcome = attempt(text, options);
  require_passed(outcome);
  CHECK(outcome.findings.empty());
  double sum = 0;
  for (const Metric& part : outcome.breakdown_us) {
    CHECK(part.value >= 0);
    sum += part.value;
  }
  CHECK(sum == Approx(outcome.metric("latency_mean_us")).epsilon(1e-12));
  return outcome;
}

}  // namespace hcasim::scenarios::iser
