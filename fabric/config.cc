#include "fabric/config.h"

#include <array>

#include "sim/invariant.h"

namespace hcasim::fabric {

sim::Names<LinkKind> names(LinkKind /*tag*/) {
  using enum LinkKind;
  static constexpr auto table = std::to_array<sim::Name<LinkKind>>({
      {sdr, "sdr"},
      {ddr, "ddr"},
      {qdr, "qdr"},
      {fdr10, "fdr10"},
      {fdr, "fdr"},
      {ethernet_10g, "10gbe"},
  });
  return table;
}

Rate data_rate(LinkKind kind) {
  constexpr double coding_8b_10b = 8.0 / 10;
  constexpr double coding_64b_66b = 64.0 / 66;
  switch (kind) {
    case LinkKind::sdr: return Rate::from_gigabits(4 * 2.5 * coding_8b_10b);
    case LinkKind::ddr: return Rate::from_gigabits(4 * 5 * coding_8b_10b);
    case LinkKind::qdr: return Rate::from_gigabits(4 * 10 * coding_8b_10b);
    case LinkKind::fdr10: return Rate::from_gigabits(4 * 10.3125 * coding_64b_66b);
    case LinkKind::fdr: return Rate::from_gigabits(4 * 14.0625 * coding_64b_66b);
    case LinkKind::ethernet_10g: return Rate::from_gigabits(10.3125 * coding_64b_66b);
  }
  broken_invariant("a link is of a known kind");
}

sim::Names<Topology> names(Topology /*tag*/) {
  using enum Topology;
  static constexpr auto table = std::to_array<sim::Name<Topology>>({
      {direct, "direct"},
      {single_switch, "switch"},
      {fat_tree, "fat_tree"},
  });
  return table;
}

sim::Names<PacketKind> names(PacketKind /*tag*/) {
  using enum PacketKind;
  static constexpr auto table = std::to_array<sim::Name<PacketKind>>({
      {ack, "ack"},
      {nak, "nak"},
      {send, "send"},
      {send_with_inv, "send_with_inv"},
      {write, "write"},
      {read_request, "read_request"},
      {read_response, "read_response"},
      {atomic, "atomic"},
  });
  return table;
}

sim::Names<Mishap> names(Mishap /*tag*/) {
  using enum Mishap;
  static constexpr auto table = std::to_array<sim::Name<Mishap>>({
      {drop, "drop"},
      {corrupt, "corrupt"},
      {duplicate, "duplicate"},
      {delay, "delay"},
  });
  return table;
}

}  // namespace hcasim::fabric
