#include "driver_shim/i40iw/driver/pble_pool.h"

#include <algorithm>
#include <bit>

#include "models/hca/key_entry.h"

namespace hcasim::i40iw::driver {
namespace {

std::uint8_t order_for(std::uint32_t entries) {
  return static_cast<std::uint8_t>(std::countr_zero(std::bit_ceil(entries)));
}

}  // namespace

PblePool::PblePool(host::SparseMemory& memory, host::BusAddress base, std::uint32_t entries)
    : memory_{memory}, base_{base}, entries_{entries}, runs_{order_for(entries)} {}

verbs::Result<PblRoom> PblePool::allocate(std::uint64_t pages) {
  if (pages > entries_) return verbs::Errno::enomem;
  PblRoom room{PblLevel::flat, static_cast<std::uint32_t>(pages)};
  if (pages <= max_flat_pages && add_run(room, room.pages)) return room;

  room.level = PblLevel::two_level;
  const std::uint32_t leaves = divide_up(room.pages, hca::PageList::leaf_entries);
  bool found = leaves > 1 && add_run(room, leaves);
  for (std::uint32_t leaf = 0; found && leaf < leaves; ++leaf) {
    found = add_run(room, hca::PageList::leaf_entries);
  }
  if (found) return room;
  free(room);
  return verbs::Errno::enomem;
}

bool PblePool::add_run(PblRoom& room, std::uint32_t entries) {
  const std::uint8_t order = order_for(entries);
  const std::optional<std::uint32_t> first = runs_.allocate(order);
  if (first) room.runs.push_back({*first, order});
  return first.has_value();
}

void PblePool::free(const PblRoom& room) {
  for (const PblRoom::Run& run : room.runs) runs_.free(run.first, run.order);
}

Pbl PblePool::fill(const PblRoom& room, std::span<const host::BusAddress> pages) {
  if (room.level == PblLevel::none) return {.first_page = pages.front()};
  const Pbl pbl{room.level, room.runs.front().first, pages.front()};
  if (room.level == PblLevel::flat) {
    write(pbl.index, pages);
    return pbl;
  }
  std::vector<host::BusAddress> root;
  while (!pages.empty()) {
    const std::uint32_t leaf = room.runs.at(1 + root.size()).first;
    const std::size_t count = std::min<std::size_t>(pages.size(), hca::PageList::leaf_entries);
    write(leaf, pages.first(count));
    pages = pages.subspan(count);
    root.push_back(host::BusAddress{leaf});
  }
  write(pbl.index, root);
  return pbl;
}

void PblePool::write(std::uint32_t first, std::span<const host::BusAddress> values) {
  std::vector<std::uint8_t> bytes(values.size() * Pble::size);
  Bytes rest{bytes};
  for (const host::BusAddress value : values) {
    Pble entry;
    entry.set<Pble::value>(raw(value));
    rest = entry.store(rest);
  }
  memory_.write(base_ + std::uint64_t{first} * Pble::size, bytes);
}

}  // namespace hcasim::i40iw::driver
