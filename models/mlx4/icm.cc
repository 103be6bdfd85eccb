#include "models/mlx4/icm.h"

#include <iterator>

#include "models/mlx4/layouts/mpt.h"

namespace hcasim::mlx4 {

void Icm::resize(std::uint64_t size) {
  size_ = size;
  blocks_.clear();
}

bool Icm::map(std::uint64_t address, std::uint64_t length, host::BusAddress memory) {
  if (!contains(address, length) || translate(address)) return false;
  const auto next = blocks_.lower_bound(address);
  if (next != blocks_.end() && next->first < address + length) return false;
  blocks_.emplace_hint(next, address, Block{length, memory});
  return true;
}

void Icm::unmap(std::uint64_t address, std::uint64_t length) {
  split_at(address);
  split_at(address + length);
  blocks_.erase(blocks_.lower_bound(address), blocks_.lower_bound(address + length));
}

std::optional<hca::Extent> Icm::locate(const IcmTable& table, std::uint32_t index) const {
  if (index >= table.entries) return std::nullopt;
  const auto address = translate(table.base + std::uint64_t{index} * table.limits.entry_bytes);
  if (!address) return std::nullopt;
  return hca::Extent{*address, table.limits.entry_bytes};
}

std::optional<host::BusAddress> Icm::locate_translation(std::uint64_t index) const {
  if (!tables_.mtt_base || index >= size_ / MttEntry::size) return std::nullopt;
  return translate(*tables_.mtt_base + index * MttEntry::size);
}

std::optional<host::BusAddress> Icm::translate(std::uint64_t address) const {
  const auto next = blocks_.upper_bound(address);
  if (next == blocks_.begin()) return std::nullopt;
  const auto& [start, block] = *std::prev(next);
  if (address - start >= block.length) return std::nullopt;
  return block.memory + (address - start);
}

void Icm::split_at(std::uint64_t address) {
  const auto next = blocks_.lower_bound(address);
  if (next == blocks_.begin()) return;
  auto& [start, block] = *std::prev(next);
  const std::uint64_t head = address - start;
  if (head >= block.length) return;
  blocks_.emplace_hint(next, address, Block{block.length - head, block.memory + head});
  block.length = head;
}

}  // namespace hcasim::mlx4
