#include "scenarios/engine/scenario_traffic.h"

#include <array>

namespace hcasim::scenarios {

sim::Names<TrafficPattern> names(TrafficPattern /*tag*/) {
  using enum TrafficPattern;
  static constexpr auto table = std::to_array<sim::Name<TrafficPattern>>({
      {all_to_all, "all_to_all"},
      {permutation, "permutation"},
      {incast, "incast"},
  });
  return table;
}

sim::Names<TrafficOperation> names(TrafficOperation /*tag*/) {
  using enum TrafficOperation;
  static constexpr auto table = std::to_array<sim::Name<TrafficOperation>>({
      {write, "write"},
      {read, "read"},
      {send, "send"},
      {atomic, "atomic"},
  });
  return table;
}

sim::Names<TrafficTransport> names(TrafficTransport /*tag*/) {
  using enum TrafficTransport;
  static constexpr auto table = std::to_array<sim::Name<TrafficTransport>>({
      {rc, "rc"},
      {uc, "uc"},
      {ud, "ud"},
  });
  return table;
}

sim::Names<QpChoice> names(QpChoice /*tag*/) {
  using enum QpChoice;
  static constexpr auto table = std::to_array<sim::Name<QpChoice>>({
      {in_turn, "in_turn"},
      {random, "random"},
  });
  return table;
}

}  // namespace hcasim::scenarios
