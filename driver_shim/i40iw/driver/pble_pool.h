#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "driver_shim/verbs/allocators.h"
#include "driver_shim/verbs/result.h"
#include "models/host/sparse_memory.h"
#include "models/i40iw/layouts/stag.h"

namespace hcasim::i40iw::driver {

// How the card is told of a list of pages.
struct Pbl {
  PblLevel level = PblLevel::none;
  std::uint32_t index = 0;  // of the flat list, or of the root
  host::BusAddress first_page{};
};

// Entries of the pool that one object holds.
struct PblRoom {
  struct Run {
    std::uint32_t first = 0;
    std::uint8_t order = 0;
  };

  PblLevel level = PblLevel::none;
  std::uint32_t pages = 0;
  std::vector<Run> runs;  // the flat list; or the root, and then its leaves
};

// The entries of every page list, in host memory that the CPU writes and the card reads.
class PblePool {
 public:
  // A flat list lies within one 2 MiB segment.
  static constexpr std::uint32_t max_flat_pages = 2 * MiB / Pble::size;

  PblePool(host::SparseMemory& memory, host::BusAddress base, std::uint32_t entries);

  // Flat if it can be, and otherwise of two levels.
  verbs::Result<PblRoom> allocate(std::uint64_t pages);
  void free(const PblRoom& room);
  // The room must hold the pages, of which there is at least one.
  Pbl fill(const PblRoom& room, std::span<const host::BusAddress> pages);

 private:
  bool add_run(PblRoom& room, std::uint32_t entries);
  void write(std::uint32_t first, std::span<const host::BusAddress> values);

  host::SparseMemory& memory_;
  host::BusAddress base_;
  std::uint32_t entries_;
  verbs::BuddyAllocator runs_;
};

}  // namespace hcasim::i40iw::driver
