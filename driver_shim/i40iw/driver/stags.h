#pragma once

#include <map>
#include <span>

#include "driver_shim/i40iw/driver/core.h"

namespace hcasim::i40iw::driver {

// Regions and windows.
class Stags {
 public:
  explicit Stags(Core& core);

  Result<Key> register_region(const verbs::RegionSpec& spec);
  Result<Key> register_physical_region(const verbs::PhysicalRegionSpec& spec);
  Result<Key> register_dma_region(Pd pd, Access access);
  Result<Key> alloc_fast_region(Pd pd, std::uint32_t max_pages);
  Result<Key> alloc_window(Pd pd, hca::WindowType type);
  Pbl map_fast_region(Key key, std::span<const host::BusAddress> pages);

  Errno deregister_region(Key key) { return remove(key, false); }
  Errno dealloc_window(Key key) { return remove(key, true); }
  void destroy_all(ContextId context);

 private:
  struct Record {
    ContextId context;
    hca::KeyEntry entry;  // as it was installed
    Holding holding;
  };

  // Gives a region its pages, in a PBL unless they are contiguous.
  Result<Key> install_pages(hca::KeyEntry entry, std::span<const host::BusAddress> pages,
                            Holding holding);
  // Releases `holding` if it fails.
  Result<Key> install(hca::KeyEntry entry, const Holding& holding);
  Errno remove(Key key, bool is_window);

  Core& core_;
  verbs::NumberAllocator slots_;
  std::map<Key, Record> records_;  // by the STag with key 0
  std::uint32_t issued_ = 0;
};

}  // namespace hcasim::i40iw::driver
