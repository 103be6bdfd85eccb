#include "models/host/sparse_memory.h"

#include <algorithm>
#include <stdexcept>

#include "models/host/pages.h"
#include "sim/invariant.h"

namespace hcasim::host {
namespace {

// The bus has two stretches with a page for each frame: first the contiguous, then the scattered.
constexpr std::uint64_t frame_limit = 1ULL << 28;
constexpr BusAddress contiguous_base = SparseMemory::own_begin;
constexpr BusAddress scattered_base = contiguous_base + frame_limit * page_size;
static_assert(scattered_base + frame_limit * page_size == SparseMemory::own_end);

// Multiplying by an odd number permutes the frames, and multiplying by its inverse undoes that.
constexpr std::uint64_t scatter = 0x9e3'779b;
constexpr std::uint64_t gather = [] {
  std::uint64_t inverse = 1;
  for (int step = 0; step < 5; ++step) inverse *= 2 - scatter * inverse;  // Newton's method
  return inverse % frame_limit;
}();
static_assert(scatter * gather % frame_limit == 1);

constexpr std::uint8_t all_ones = 0xff;
constexpr BusAddress nowhere{~std::uint64_t{page_size - 1}};

Frame::Page& storage_of(Frame& frame) {
  if (!frame.page) {
    frame.page = std::make_unique_for_overwrite<Frame::Page>();
    frame.page->fill(frame.fill);
  }
  return *frame.page;
}

}  // namespace

// Most accesses are of a few bytes, and would spend longer in calls than in copying.
[[gnu::flatten]] void SparseMemory::read(BusAddress address, Bytes into) {
  for_each_page(address, into.size(), [&](BusAddress at, std::uint64_t done, std::uint32_t size) {
    read_in_page(at, into.subspan(done, size));
  });
}

[[gnu::flatten]] void SparseMemory::write(BusAddress address, ConstBytes from) {
  for_each_page(address, from.size(), [&](BusAddress at, std::uint64_t done, std::uint32_t size) {
    write_in_page(at, from.subspan(done, size));
  });
}

void SparseMemory::fill(BusAddress address, std::uint64_t length, std::uint8_t value) {
  for_each_page(address, length, [&](BusAddress at, std::uint64_t /*done*/, std::uint32_t size) {
    fill_in_page(at, size, value);
  });
}

void SparseMemory::read_in_page(BusAddress address, Bytes into) {
  if (const auto number = frame_at(address)) {
    const Frame& frame = frames_.at(*number);
    if (frame.page) {
      std::copy_n(frame.page->begin() + offset_in_page(address), into.size(), into.begin());
    } else {
      std::fill(into.begin(), into.end(), frame.fill);
    }
  } else if (Memory* outside = outside_at(address)) {
    outside->read(address, into);
  } else {
    std::fill(into.begin(), into.end(), all_ones);
  }
}

void SparseMemory::write_in_page(BusAddress address, ConstBytes from) {
  if (const auto number = frame_at(address)) {
    Frame& frame = frames_.edit(*number);
    const std::uint32_t offset = offset_in_page(address);
    std::copy_n(from.data(), from.size(), storage_of(frame).data() + offset);
    if (frame.watched) notify(*number, offset, from.size());
  } else if (Memory* outside = outside_at(address)) {
    outside->write(address, from);
  }
}

void SparseMemory::fill_in_page(BusAddress address, std::uint32_t length, std::uint8_t value) {
  const auto number = frame_at(address);
  if (number && length == page_size) {
    Frame& frame = frames_.edit(*number);
    frame.page.reset();
    frame.fill = value;
    if (frame.watched) notify(*number, 0, page_size);
    return;
  }
  Frame::Page bytes;
  std::fill_n(bytes.begin(), length, value);
  write_in_page(address, {bytes.data(), length});
}

BusAddress SparseMemory::allocate(std::uint64_t length, std::uint64_t alignment) {
  const std::uint64_t count = pages_for(length);
  const std::uint64_t first = take_frames(count, pages_for(alignment));
  frames_.assign(first, count, Placement::contiguous, 0);
  return contiguous_base + first * page_size;
}

std::uint64_t SparseMemory::allocate_scattered(std::uint64_t count, std::uint8_t fill) {
  const std::uint64_t first = take_frames(count, 1);
  frames_.assign(first, count, Placement::scattered, fill);
  return first;
}

// Leaves a frame unmapped after each allocation, so that an overrun reaches no neighbour.
std::uint64_t SparseMemory::take_frames(std::uint64_t count, std::uint64_t alignment) {
  const std::uint64_t first = round_up(next_frame_, alignment);
  if (count >= frame_limit || first >= frame_limit - count) {
    throw std::length_error{"a host has allocated more than the limit of 1 TiB of memory"};
  }
  next_frame_ = first + count + 1;
  return first;
}

void SparseMemory::release(BusAddress address, std::uint64_t length) {
  for_each_page(address, length, [&](BusAddress at, std::uint64_t /*done*/, std::uint32_t) {
    const auto number = frame_at(at);
    if (!number) return;
    watches_.erase(*number);
    frames_.edit(*number) = {};
  });
}

BusAddress SparseMemory::scattered_page(std::uint64_t frame_number) {
  if (frame_number >= frame_limit) return nowhere;
  return scattered_base + frame_number * scatter % frame_limit * page_size;
}

bool SparseMemory::is_mapped(BusAddress address) const {
  return frame_at(address) || outside_at(address) != nullptr;
}

std::optional<std::uint64_t> SparseMemory::frame_at(BusAddress address) const {
  if (address < own_begin || address >= own_end) return std::nullopt;
  const bool scattered = address >= scattered_base;
  const std::uint64_t page = raw(address) / page_size % frame_limit;
  const std::uint64_t number = scattered ? page * gather % frame_limit : page;
  const Placement expected = scattered ? Placement::scattered : Placement::contiguous;
  if (frames_.at(number).placement != expected) return std::nullopt;
  return number;
}

void SparseMemory::watch(BusAddress address, std::uint64_t length, sim::Signal& signal) {
  for_each_page(address, length, [&](BusAddress at, std::uint64_t /*done*/, std::uint32_t size) {
    const auto number = frame_at(at);
    invariant(number.has_value(), "only allocated memory is watched");
    frames_.edit(*number).watched = true;
    watches_.emplace(*number, Watch{offset_in_page(at), offset_in_page(at) + size, &signal});
  });
}

void SparseMemory::unwatch(BusAddress address, std::uint64_t length, const sim::Signal& signal) {
  for_each_page(address, length, [&](BusAddress at, std::uint64_t /*done*/, std::uint32_t) {
    const auto number = frame_at(at);
    if (!number) return;
    const auto [first, last] = watches_.equal_range(*number);
    const auto found = std::find_if(first, last, [&](const auto& entry) {
      return entry.second.signal == &signal && entry.second.begin == offset_in_page(at);
    });
    if (found != last) watches_.erase(found);
    frames_.edit(*number).watched = watches_.contains(*number);
  });
}

void SparseMemory::notify(std::uint64_t frame_number, std::uint32_t offset, std::uint64_t length) {
  const auto [first, last] = watches_.equal_range(frame_number);
  for (auto entry = first; entry != last; ++entry) {
    const Watch& range = entry->second;
    if (offset < range.end && range.begin < offset + length) range.signal->notify();
  }
}

void SparseMemory::attach(BusAddress address, std::uint64_t length, Memory& outside) {
  invariant(offset_in_page(address) == 0 && length % page_size == 0, "whole pages are attached");
  invariant(address >= own_end || address + length <= own_begin, "memories do not overlap");
  windows_.push_back({address, length, &outside});
}

void SparseMemory::detach(const Memory& outside) {
  std::erase_if(windows_, [&](const Window& window) { return window.memory == &outside; });
}

Memory* SparseMemory::outside_at(BusAddress address) const {
  for (const Window& window : windows_) {
    if (raw(address) - raw(window.address) < window.length) return window.memory;
  }
  return nullptr;
}

}  // namespace hcasim::host
