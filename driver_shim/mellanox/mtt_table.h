#pragma once

#include <cstdint>
#include <span>

#include "driver_shim/verbs/allocators.h"
#include "driver_shim/verbs/result.h"
#include "models/host/memory.h"
#include "models/mellanox/segments.h"

namespace hcasim::mellanox {

using verbs::Errno;
using verbs::Result;

struct MttRun {
  std::uint32_t first = 0;
  std::uint8_t order = 0;

  std::uint32_t entries() const { return 1U << order; }
  // As contexts and MPT entries name it.
  std::uint64_t offset() const { return std::uint64_t{first} * MttEntry::size; }
};

// The translation table, wherever a card keeps it.
class MttTable {
 public:
  MttTable(std::uint8_t log_entries, std::uint8_t log_reserved);
  virtual ~MttTable() = default;

  Result<MttRun> allocate(std::uint64_t entries);
  Result<MttRun> allocate(std::span<const host::BusAddress> pages);
  void write(MttRun run, std::span<const host::BusAddress> pages);
  void free(MttRun run) { runs_.free(run.first, run.order); }

 private:
  // Gives the entries memory, if they may have none.
  virtual Errno back(MttRun /*run*/) { return Errno::ok; }
  // At most 64 entries, which lie in one page of the table.
  virtual void store(std::uint32_t first, ConstBytes entries) = 0;

  verbs::BuddyAllocator runs_;
};

}  // namespace hcasim::mellanox
