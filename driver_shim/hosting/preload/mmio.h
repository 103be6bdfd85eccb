#pragma once

// The card's pages in the program's address space, and the stores to them.

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "driver_shim/hosting/preload/files.h"

namespace hcasim::hosting::preload {

// Like mmap.
void* map_device_pages(const File& file, void* address, std::size_t size, int protection, int flags,
                       off_t offset);
void forget_device_pages(const void* address, std::size_t size);

// Between these two, which nest, no other thread's store is captured, and this thread's are
// gathered. The last end sends them in one message, so that a burst costs one round trip.
void begin_stores();
void end_stores();

// While one lives, the last end waits for it to go. So a call's stores can be reported, and its
// turn given up, before they are sent.
class HeldStores {
 public:
  HeldStores();
  HeldStores(const HeldStores&) = delete;
  HeldStores& operator=(const HeldStores&) = delete;
  ~HeldStores();

 private:
  bool is_outermost_;
};

// Those that this thread has gathered since it last asked.
std::span<const protocol::Store> take_unreported_stores();

// Without traps, sends what a verb that cannot be wrapped has left behind: libmthca rings a CQ's
// doorbell when it destroys or resets a QP. It never waits for another thread.
void send_stray_stores();

// The rest need begin_stores().

bool is_device_address(const void* address);
void record_store(const void* address, std::uint64_t value, std::size_t size);

// For stores that are not seen one by one: lets them land, and then finds them by what changed.
// Their order is lost, as is all but the last to any one word.
void set_pages_writable(bool writable);
void record_landed_stores();

}  // namespace hcasim::hosting::preload
