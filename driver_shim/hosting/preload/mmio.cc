#include "driver_shim/hosting/preload/mmio.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "driver_shim/hosting/preload/connection.h"
#include "driver_shim/hosting/preload/interpose.h"
#include "driver_shim/hosting/preload/run.h"
#include "driver_shim/hosting/preload/store_order.h"
#include "driver_shim/hosting/preload/system.h"
#include "driver_shim/hosting/preload/traps.h"

namespace hcasim::hosting::preload {
namespace {

constexpr std::size_t page_bytes = 4096;

struct DevicePage {
  std::byte* start = nullptr;
  protocol::FileId file;
  std::uint64_t offset = 0;
};

// What a page holds while nothing is stored. It has no pattern that a program's data would share,
// and no byte below 0x80, whereas every doorbell word has one.
constexpr std::array<std::byte, page_bytes> blank_page = [] {
  std::array<std::byte, page_bytes> page{};
  std::uint32_t state = 1;
  for (std::byte& byte : page) {
    state = state * 1664525 + 1013904223;
    byte = static_cast<std::byte>(state >> 24 | 0x80);
  }
  return page;
}();

// The lock guards all that follows it.
constinit pthread_mutex_t store_lock = PTHREAD_MUTEX_INITIALIZER;
constinit std::array<DevicePage, 4096> page_table;
constinit std::atomic<std::size_t> page_count = 0;
constinit std::array<protocol::Store, protocol::max_payload / sizeof(protocol::Store)> gathered;
constinit std::size_t gathered_count = 0;
constinit std::size_t reported_count = 0;

constinit thread_local int store_depth = 0;
constinit thread_local bool is_holding = false;
constinit thread_local bool has_held = false;

std::span<DevicePage> device_pages() { return {page_table.data(), page_count.load()}; }

bool lies_in(const void* address, const void* start, std::size_t size) {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(start) < size;
}

const DevicePage* page_at(const void* address) {
  for (const DevicePage& page : device_pages()) {
    if (lies_in(address, page.start, page_bytes)) return &page;
  }
  return nullptr;
}

void send_gathered() {
  if (gathered_count == 0) return;
  const Answer answer = call({.operation = protocol::Operation::store, .value = reported_count},
                             std::as_bytes(std::span{gathered.data(), gathered_count}));
  gathered_count = 0;
  reported_count = 0;
  if (answer.reply.error == EMFILE) give_up("this thread has no descriptor left for its doorbells");
}

void gather(const DevicePage& page, std::size_t place, std::uint64_t value, std::size_t size) {
  if (gathered_count == gathered.size()) send_gathered();
  gathered[gathered_count++] = {
      .file = page.file, .offset = page.offset + place, .value = value, .size = size};
  trace_mmio_store(page.offset + place, value, size);
}

bool has_changed(const DevicePage& page, std::size_t place, std::size_t size) {
  return std::memcmp(page.start + place, &blank_page[place], size) != 0;
}

void gather_landed(const DevicePage& page, std::size_t place, std::size_t size) {
  std::uint64_t value = 0;
  std::memcpy(&value, page.start + place, size);
  std::memcpy(page.start + place, &blank_page[place], size);
  gather(page, place, value, size);
}

void gather_changes(const DevicePage& page) {
  if (!has_changed(page, 0, page_bytes)) return;
  for (std::size_t place = 0; place < page_bytes; place += 8) {
    if (!has_changed(page, place, 8)) continue;
    const bool low = has_changed(page, place, 4);
    const bool high = has_changed(page, place + 4, 4);
    if (low && high) {
      gather_landed(page, place, 8);
    } else {
      gather_landed(page, low ? place : place + 4, 4);
    }
  }
}

// A fork waits for other threads' stores, so that the child finds the lock free.
void prepare_capture() {
  pthread_atfork(begin_stores, end_stores, end_stores);
  if (capture() == Capture::trap) install_traps();
}

void* map_captured(const File& file, void* address, std::size_t size, int flags, off_t offset) {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, prepare_capture);
  void* mapping = HCASIM_NEXT(mmap)(address, size, PROT_READ | PROT_WRITE,
                                    (flags & MAP_FIXED) | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return mapping;
  begin_stores();
  for (std::size_t place = 0; place < size; place += page_bytes) {
    if (page_count == page_table.size()) give_up("one process has mapped over 4096 device pages");
    const DevicePage page{.start = static_cast<std::byte*>(mapping) + place,
                          .file = file.id,
                          .offset = offset + place};
    std::ranges::copy(blank_page, page.start);
    page_table[page_count++] = page;
  }
  if (capture() == Capture::trap) mprotect(mapping, size, PROT_READ);
  end_stores();
  return mapping;
}

}  // namespace

void* map_device_pages(const File& file, void* address, std::size_t size, int protection, int flags,
                       off_t offset) {
  const Answer answer = call({.operation = protocol::Operation::map,
                              .file = file.id,
                              .offset = static_cast<std::uint64_t>(offset),
                              .value = size,
                              .protection = protection});
  if (answer.reply.error != 0) {
    errno = answer.reply.error;
    return MAP_FAILED;
  }
  if (answer.descriptor < 0) return map_captured(file, address, size, flags, offset);
  void* mapping = HCASIM_NEXT(mmap)(address, size, protection, flags, answer.descriptor, 0);
  close_directly(answer.descriptor);
  return mapping;
}

void forget_device_pages(const void* address, std::size_t size) {
  if (page_count == 0) return;
  begin_stores();
  const std::span pages = device_pages();
  const auto is_unmapped = [&](const DevicePage& page) {
    return lies_in(page.start, address, size);
  };
  page_count = std::remove_if(pages.begin(), pages.end(), is_unmapped) - pages.begin();
  end_stores();
}

void begin_stores() {
  if (store_depth++ != 0) return;
  pthread_mutex_lock(&store_lock);
  has_held = is_holding;
  if (has_held) ++store_depth;
}

void end_stores() {
  if (store_depth == 1) {
    send_gathered();
    pthread_mutex_unlock(&store_lock);
  }
  --store_depth;
}

HeldStores::HeldStores() : is_outermost_{!std::exchange(is_holding, true)} {}

HeldStores::~HeldStores() {
  if (!is_outermost_) return;
  is_holding = false;
  if (std::exchange(has_held, false)) end_stores();
}

std::span<const protocol::Store> take_unreported_stores() {
  if (store_depth == 0) return {};
  return std::span{gathered.data(), gathered_count}.subspan(
      std::exchange(reported_count, gathered_count));
}

// The caller may hold a lock of the provider's that the owner of ours is waiting for.
void send_stray_stores() {
  if (page_count == 0 || capture() == Capture::trap) return;
  if (store_depth != 0 || pthread_mutex_trylock(&store_lock) != 0) return;
  ++store_depth;
  record_landed_stores();
  end_stores();
}

bool is_device_address(const void* address) { return page_at(address) != nullptr; }

void record_store(const void* address, std::uint64_t value, std::size_t size) {
  const DevicePage& page = *page_at(address);
  gather(page, static_cast<const std::byte*>(address) - page.start, value, size);
}

void set_pages_writable(bool writable) {
  for (const DevicePage& page : device_pages()) {
    mprotect(page.start, page_bytes, writable ? PROT_READ | PROT_WRITE : PROT_READ);
  }
}

void record_landed_stores() {
  for (const DevicePage& page : device_pages()) gather_changes(page);
}

}  // namespace hcasim::hosting::preload
