#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include "driver_shim/mthca/driver/core.h"

namespace hcasim::mthca::driver {

// Regions and FMRs: the entries of the MPT. Each is found by its key's index, so any tag will do.
class Keys {
 public:
  explicit Keys(Core& core) : core_{core}, indices_{numbers_in(key_table)} {}

  Result<Key> register_region(const verbs::RegionSpec& spec);
  Result<Key> register_physical_region(const verbs::PhysicalRegionSpec& spec);
  Result<Key> register_dma_region(Pd pd, Access access);
  Errno deregister(Key key);
  void destroy_all(ContextId context);

  // In fmrs.cc.
  Result<Key> alloc_fmr(const verbs::FmrSpec& spec);
  Result<Key> map_fmr(Key key, std::span<const host::BusAddress> pages, std::uint64_t iova);
  Errno unmap_fmrs(std::span<const Key> keys);

 private:
  struct Fmr {
    std::uint32_t max_pages = 0;
    std::uint32_t maps = 0;  // since it was last unmapped
  };

  struct Record {
    ContextId context{};
    hca::KeyEntry entry;
    mellanox::Mapping mapping;
    std::optional<Fmr> fmr;
  };

  // Takes over the mapping, even if it fails.
  Result<Key> install(hca::KeyEntry entry, const mellanox::Mapping& mapping);
  void remove(std::uint32_t index);
  Key with_next_tag(Key key) const;
  Record* find_fmr(Key key);
  void write_owner(const Record& record, MptOwner owner);

  Core& core_;
  verbs::NumberAllocator indices_;
  std::map<std::uint32_t, Record> records_;  // by index
  std::map<std::uint32_t, Key> last_keys_;   // of the indices that are free again
};

}  // namespace hcasim::mthca::driver
