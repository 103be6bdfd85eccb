#include "tools/calibrate/surroundings.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace hcasim::tools::calibrate {
namespace {

// A real machine may beat the preset by this much, on the same link and slot.
constexpr double least_share_of_measured = 0.95;

// Only long messages show the speed of the path. Latency needs longer ones than bandwidth.
double throughput_shown(const Measurement& row) {
  if (row.trial.is_bandwidth()) return row.trial.size >= 4 * KiB ? row.value : 0;
  return row.trial.size >= 64 * KiB ? row.trial.size * 8.0 / 1000 / row.value : 0;
}

// The speed of each candidate at the row, as a share of what was measured.
std::vector<double> shares_of_measured(const presets::Preset& preset,
                                       const std::vector<Surroundings>& candidates,
                                       const Measurement& row, unsigned jobs) {
  std::vector<Testbed> testbeds;
  for (const Surroundings& candidate : candidates) testbeds.push_back(candidate.testbed(preset));
  std::vector<Experiment> experiments;
  for (const Testbed& testbed : testbeds) experiments.push_back({&testbed, &row});
  std::vector<double> shares;
  for (const double value : simulate(experiments, jobs)) {
    shares.push_back(row.trial.is_bandwidth() ? value / row.value : row.value / value);
  }
  return shares;
}

void infer_link(const presets::Preset& preset, const Measurement& row, unsigned jobs,
                Surroundings& known) {
  std::vector<Surroundings> candidates;
  for (const fabric::LinkKind link : preset.abilities.links) {
    candidates.push_back(known);
    candidates.back().link = link;
  }
  const std::vector<double> shares = shares_of_measured(preset, candidates, row, jobs);
  const auto enough =
      std::ranges::find_if(shares, [](double share) { return share >= least_share_of_measured; });
  if (enough == shares.end()) return;
  known.link = candidates[enough - shares.begin()].link;
  known.link_evidence = Evidence::inferred;
}

// Slots of about one speed, such as gen2x8 and gen3x4, cannot be told apart.
std::vector<std::string_view> usual_slots(std::string_view own) {
  if (own.starts_with("pcix")) return {"pcix100", "pcix66"};
  return {"gen2x8", "gen1x8", "gen1x4"};
}

void infer_slot(const presets::Preset& preset, const Measurement& row, unsigned jobs,
                Surroundings& known) {
  std::vector<Surroundings> candidates{known};
  for (const std::string_view slot : usual_slots(known.slot)) {
    candidates.push_back(known);
    candidates.back().slot = slot;
  }
  const std::vector<double> shares = shares_of_measured(preset, candidates, row, jobs);
  double best = shares.front();
  for (std::size_t index = 1; index < shares.size(); ++index) {
    const double share = shares[index];
    const bool is_clearly_nearer = share < best && std::abs(share - 1) < best - 1 - 0.03;
    if (share < least_share_of_measured || !is_clearly_nearer) continue;
    best = share;
    known.slot = candidates[index].slot;
    known.slot_evidence = Evidence::inferred;
  }
}

}  // namespace

sim::Names<Evidence> names(Evidence /*tag*/) {
  static constexpr auto table = std::to_array<sim::Name<Evidence>>({
      {Evidence::stated, "stated"},
      {Evidence::inferred, "inferred"},
      {Evidence::assumed, "assumed"},
  });
  return table;
}

Testbed Surroundings::testbed(const presets::Preset& preset) const {
  Testbed testbed{&preset, preset.config(), link, topology};
  testbed.set("pcie", slot);
  return testbed;
}

Surroundings assume_surroundings(const presets::Preset& preset, const Stated& stated) {
  const auto own_slot = std::ranges::find(preset.settings, "pcie", &presets::Setting::parameter);
  const auto evidence = [](const auto& option) {
    return option ? Evidence::stated : Evidence::assumed;
  };
  return {.link = stated.link.value_or(preset.abilities.links.back()),
          .slot = stated.slot.value_or(std::string{own_slot->value}),
          .topology = stated.topology.value_or(fabric::Topology::single_switch),
          .link_evidence = evidence(stated.link),
          .slot_evidence = evidence(stated.slot),
          .topology_evidence = evidence(stated.topology)};
}

void infer_surroundings(const presets::Preset& preset, std::span<const Measurement> rows,
                        unsigned jobs, Surroundings& surroundings) {
  const auto fastest = std::ranges::max_element(rows, {}, throughput_shown);
  if (fastest == rows.end() || throughput_shown(*fastest) == 0) return;
  if (surroundings.link_evidence != Evidence::stated)
    infer_link(preset, *fastest, jobs, surroundings);
  if (surroundings.slot_evidence != Evidence::stated)
    infer_slot(preset, *fastest, jobs, surroundings);
}

}  // namespace hcasim::tools::calibrate
