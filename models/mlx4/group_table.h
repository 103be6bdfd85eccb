#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "models/hca/descriptors.h"
#include "models/mlx4/layouts/multicast.h"

namespace hcasim::mlx4 {

// The multicast group table: a hash table whose chains the driver keeps.
class GroupTable {
 public:
  // Also empties it.
  void resize(std::uint32_t hashed_entries, std::uint32_t entry_bytes);

  std::uint32_t entry_bytes() const { return entry_bytes_; }
  std::uint32_t hash(const hca::Gid& group) const;

  // Both move entry_bytes(). False if the entry counts more members than it has room for.
  bool write(std::uint32_t index, ConstBytes entry);
  void read(std::uint32_t index, Bytes entry) const;

  hca::GroupMembers members_of(const hca::Gid& group) const;

 private:
  std::uint32_t hashed_entries_ = 1;
  std::uint32_t entry_bytes_ = 0;
  std::unordered_map<std::uint32_t, std::vector<std::uint8_t>> entries_;
};

}  // namespace hcasim::mlx4
