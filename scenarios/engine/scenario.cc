#include "scenarios/engine/scenario.h"

#include <fmt/format.h>

#include <array>

namespace hcasim::scenarios {

std::string to_string(const Location& location) {
  if (location.line == 0) return location.source;
  return fmt::format("{}:{}:{}", location.source, location.line, location.column);
}

const ObjectSpec& Script::object(const KeyOwner& owner) const {
  if (const auto* region = std::get_if<RegionIndex>(&owner)) return regions[raw(*region)];
  if (const auto* window = std::get_if<WindowIndex>(&owner)) return windows[raw(*window)];
  return fast_regions[raw(std::get<FastRegionIndex>(owner))];
}

sim::Names<RegionKind> names(RegionKind /*tag*/) {
  using enum RegionKind;
  static constexpr auto table = std::to_array<sim::Name<RegionKind>>({
      {ordinary, "ordinary"},
      {physical, "physical"},
      {ordinary, "virtual"},
  });
  return table;
}

sim::Names<IoOperation> names(IoOperation /*tag*/) {
  using enum IoOperation;
  static constexpr auto table = std::to_array<sim::Name<IoOperation>>({
      {read, "read"},
      {write, "write"},
      {mixed, "mixed"},
  });
  return table;
}

sim::Names<Invalidation> names(Invalidation /*tag*/) {
  using enum Invalidation;
  static constexpr auto table = std::to_array<sim::Name<Invalidation>>({
      {remote, "remote"},
      {local_deferred, "local_deferred"},
      {local_posted, "local_posted"},
      {local_awaited, "local_awaited"},
  });
  return table;
}

sim::Names<Registration> names(Registration /*tag*/) {
  using enum Registration;
  static constexpr auto table = std::to_array<sim::Name<Registration>>({
      {fast_reg, "fast_reg"},
      {window, "window"},
      {fmr, "fmr"},
  });
  return table;
}

sim::Names<SinkInvalidation> names(SinkInvalidation /*tag*/) {
  using enum SinkInvalidation;
  static constexpr auto table = std::to_array<sim::Name<SinkInvalidation>>({
      {read_with_inv, "read_with_inv"},
      {local_inv, "local_inv"},
  });
  return table;
}

sim::Names<CompletionMode> names(CompletionMode /*tag*/) {
  using enum CompletionMode;
  static constexpr auto table = std::to_array<sim::Name<CompletionMode>>({
      {poll, "poll"},
      {interrupt, "interrupt"},
  });
  return table;
}

sim::Names<ImmediateLkey> names(ImmediateLkey /*tag*/) {
  using enum ImmediateLkey;
  static constexpr auto table = std::to_array<sim::Name<ImmediateLkey>>({
      {automatic, "auto"},
      {registered, "registered"},
      {dma, "dma"},
  });
  return table;
}

sim::Names<PerftestKind> names(PerftestKind /*tag*/) {
  using enum PerftestKind;
  static constexpr auto table = std::to_array<sim::Name<PerftestKind>>({
      {write_lat, "write_lat"},
      {send_lat, "send_lat"},
      {read_lat, "read_lat"},
      {atomic_lat, "atomic_lat"},
      {write_bw, "write_bw"},
      {send_bw, "send_bw"},
      {read_bw, "read_bw"},
      {atomic_bw, "atomic_bw"},
  });
  return table;
}

}  // namespace hcasim::scenarios
