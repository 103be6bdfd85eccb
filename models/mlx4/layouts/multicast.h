#pragma once

#include <cstdint>

#include "models/hca/types.h"
#include "sim/layout.h"

// The multicast group table (MGM). MGID_HASH gives the index at which a group's chain starts, and
// READ_MCG and WRITE_MCG move one entry: a GroupHeader, and then its GroupMembers.
namespace hcasim::mlx4 {

inline constexpr std::uint8_t log_min_group_entry_bytes = 7;
inline constexpr std::uint8_t log_max_group_entry_bytes = 12;

// The mailbox of MGID_HASH.
struct GroupName : sim::Layout<GroupName, 16> {
  using prefix = Quad<std::uint64_t, 0>;
  using guid = Quad<std::uint64_t, 8>;
};

struct GroupHeader : sim::Layout<GroupHeader, 0x20> {
  using next = Bits<std::uint32_t, 0x00, 31, 6>;      // 0 ends the chain
  using protocol = Bits<std::uint8_t, 0x04, 31, 30>;  // 0 is InfiniBand
  using members = Bits<std::uint32_t, 0x04, 23, 0>;
  using prefix = Quad<std::uint64_t, 0x10>;
  using guid = Quad<std::uint64_t, 0x18>;
};

struct GroupMember : sim::Layout<GroupMember, 4> {
  using block_loopback = Flag<0, 30>;
  using qpn = Bits<hca::Qpn, 0, 23, 0>;
};

}  // namespace hcasim::mlx4
