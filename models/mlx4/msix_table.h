#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <vector>

#include "models/host/memory.h"
#include "sim/layout.h"

namespace hcasim::mlx4 {

// An interrupt, as the write that it is on the bus.
struct MsixMessage {
  bool operator==(const MsixMessage&) const = default;

  host::BusAddress address{};
  std::uint32_t data = 0;
};

// The MSI-X table and its pending bits, which lie in BAR 0.
class MsixTable {
 public:
  static constexpr std::uint32_t vectors = 256;  // as many as an EQ's context can name
  static constexpr std::uint32_t entries_offset = 0x7c000;
  static constexpr std::uint32_t pending_offset = 0x7d000;

  MsixTable() { reset(); }

  static bool holds(std::uint64_t offset);
  // The offsets are into the BAR. The pending bits ignore writes.
  void read(std::uint64_t offset, Bytes into) const;
  void write(std::uint64_t offset, ConstBytes data);
  // Leaves every vector masked, and none pending.
  void reset();

  void raise(std::uint32_t vector);
  // The messages of the vectors that are pending and not masked. Those are then no longer pending.
  std::vector<MsixMessage> take_unmasked();

 private:
  struct Entry : sim::Layout<Entry, 16, boost::endian::order::little> {
    using address = Quad<host::BusAddress, 0>;
    using data = Bits<std::uint32_t, 8>;
    using masked = Flag<12, 0>;
  };
  static_assert(entries_offset + vectors * Entry::size == pending_offset);

  std::uint8_t byte_at(std::uint64_t offset) const;

  std::array<Entry, vectors> entries_;
  std::set<std::uint32_t> pending_;
};

}  // namespace hcasim::mlx4
