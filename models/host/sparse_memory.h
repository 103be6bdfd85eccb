#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "models/host/frame_table.h"
#include "models/host/memory.h"
#include "sim/thread.h"

namespace hcasim::host {

// A host's memory. A page has no storage until it is written. Addresses are never reused, so DMA
// through a stale one finds nothing. Allocating more than 1 TiB in all throws std::length_error.
class SparseMemory final : public Memory {
 public:
  void read(BusAddress address, Bytes into) override;
  void write(BusAddress address, ConstBytes from) override;
  // Whole pages give up their storage.
  void fill(BusAddress address, std::uint64_t length, std::uint8_t value);

  // Whole zeroed pages, contiguous on the bus, as for a kernel buffer.
  BusAddress allocate(std::uint64_t length, std::uint64_t alignment = page_size);
  // Unmaps the pages that the range touches, and forgets their watches.
  void release(BusAddress address, std::uint64_t length);

  // Returns the first of `count` consecutive frame numbers, whose pages lie all over the bus.
  std::uint64_t allocate_scattered(std::uint64_t count, std::uint8_t fill);
  static BusAddress scattered_page(std::uint64_t frame_number);
  bool is_mapped(BusAddress address) const;

  // Notifies `signal` of each write to the range, until it is unwatched or released.
  void watch(BusAddress address, std::uint64_t length, sim::Signal& signal);
  void unwatch(BusAddress address, std::uint64_t length, const sim::Signal& signal);

  // Has another memory, such as a process's or a guest's, answer for whole pages of the bus. It is
  // given bus addresses unchanged. They must lie outside [own_begin, own_end).
  void attach(BusAddress address, std::uint64_t length, Memory& outside);
  void detach(const Memory& outside);
  static constexpr BusAddress own_begin{1ULL << 40};
  static constexpr BusAddress own_end{3ULL << 40};

 private:
  struct Watch {
    std::uint32_t begin;  // offsets in the page
    std::uint32_t end;
    sim::Signal* signal;
  };

  struct Window {
    BusAddress address;
    std::uint64_t length;
    Memory* memory;
  };

  std::uint64_t take_frames(std::uint64_t count, std::uint64_t alignment);
  std::optional<std::uint64_t> frame_at(BusAddress address) const;
  Memory* outside_at(BusAddress address) const;
  void read_in_page(BusAddress address, Bytes into);
  void write_in_page(BusAddress address, ConstBytes from);
  void fill_in_page(BusAddress address, std::uint32_t length, std::uint8_t value);
  void notify(std::uint64_t frame_number, std::uint32_t offset, std::uint64_t length);

  FrameTable frames_;
  std::uint64_t next_frame_ = 0;
  std::unordered_multimap<std::uint64_t, Watch> watches_;  // by frame number
  std::vector<Window> windows_;
};

}  // namespace hcasim::host
