#pragma once

#include <cstdint>
#include <map>

#include "driver_shim/mlx4/driver/core.h"
#include "driver_shim/verbs/owners.h"
#include "models/mlx4/layouts/mpt.h"

namespace hcasim::mlx4::driver {

// Regions and windows: the entries of the MPT.
class Keys {
 public:
  Keys(Core& core, verbs::Owners& owners);

  Result<Key> register_region(const verbs::RegionSpec& spec);
  Result<Key> register_physical_region(const verbs::PhysicalRegionSpec& spec);
  Result<Key> register_dma_region(Pd pd, Access access);
  Result<Key> alloc_fast_region(Pd pd, std::uint32_t max_pages);
  Result<Key> alloc_window(Pd pd, hca::WindowType type);
  Errno reregister_region(Key key, const verbs::RegionChange& change);
  Errno deregister_region(Key key) { return remove(key, false); }
  Errno dealloc_window(Key key) { return remove(key, true); }
  void destroy_all(ContextId context);

 private:
  struct Backing {
    Mapping mapping;
    bool writable = true;
  };

  struct Record {
    ContextId context;
    MptEntry entry;  // as the card was given it
    Backing backing;

    bool is_window() const { return !entry.get<MptEntry::region>(); }
    Pd pd() const { return entry.get<MptEntry::pd>(); }
  };

  Result<Backing> map(const verbs::RegionSpec& spec);
  // Takes over the backing, even if it fails.
  Result<Key> install(Pd pd, MptEntry entry, const Backing& backing);
  Errno check(const Record& record, const verbs::RegionChange& change) const;
  Errno remove(Key key, bool is_window);
  void forget(Key key);

  std::uint32_t slot_of(const MptEntry& entry) const;
  Errno give_to_card(const MptEntry& entry);
  Errno take_from_card(const MptEntry& entry);

  Core& core_;
  verbs::Owners& owners_;
  verbs::NumberAllocator slots_;
  std::map<Key, Record> records_;  // by the key with a tag of 0
  std::uint32_t generation_ = 0;   // the bits of a new key's index above the table's size
};

}  // namespace hcasim::mlx4::driver
