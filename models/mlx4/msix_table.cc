#include "models/mlx4/msix_table.h"

namespace hcasim::mlx4 {

bool MsixTable::holds(std::uint64_t offset) {
  return offset >= entries_offset && offset < pending_offset + vectors / 8;
}

void MsixTable::read(std::uint64_t offset, Bytes into) const {
  for (std::uint8_t& byte : into) byte = byte_at(offset++);
}

std::uint8_t MsixTable::byte_at(std::uint64_t offset) const {
  if (!holds(offset)) return 0;
  if (offset < pending_offset) {
    return entries_[(offset - entries_offset) / Entry::size].bytes[offset % Entry::size];
  }
  const auto first_vector = static_cast<std::uint32_t>(offset - pending_offset) * 8;
  std::uint8_t bits = 0;
  for (std::uint32_t bit = 0; bit < 8; ++bit) {
    if (pending_.contains(first_vector + bit)) bits |= 1U << bit;
  }
  return bits;
}

void MsixTable::write(std::uint64_t offset, ConstBytes data) {
  for (const std::uint8_t byte : data) {
    if (offset < entries_offset || offset >= pending_offset) return;
    entries_[(offset - entries_offset) / Entry::size].bytes[offset % Entry::size] = byte;
    ++offset;
  }
}

void MsixTable::reset() {
  Entry masked;
  masked.set<Entry::masked>(true);
  entries_.fill(masked);
  pending_.clear();
}

void MsixTable::raise(std::uint32_t vector) {
  invariant(vector < vectors, "an EQ names a vector of the table");
  pending_.insert(vector);
}

std::vector<MsixMessage> MsixTable::take_unmasked() {
  std::vector<MsixMessage> messages;
  for (auto vector = pending_.begin(); vector != pending_.end();) {
    const Entry& entry = entries_[*vector];
    if (entry.get<Entry::masked>()) {
      ++vector;
      continue;
    }
    messages.push_back({entry.get<Entry::address>(), entry.get<Entry::data>()});
    vector = pending_.erase(vector);
  }
  return messages;
}

}  // namespace hcasim::mlx4
