#pragma once

#include <cstdint>

#include "driver_shim/verbs/addressing.h"

// What a subnet's manager decides. Hosted programs, which have none, are told the same.
namespace hcasim::subnet {

// As OpenSM has it by default: 4.096 us times two to this power, which is about a second.
inline constexpr std::uint8_t packet_lifetime = 18;
// The only one. It is a P_Key without the bit for full membership.
inline constexpr std::uint16_t default_partition = verbs::default_pkey & 0x7fff;

// IPoIB's broadcast group in the default partition (RFC 4391), which only an administrator makes.
inline constexpr verbs::Gid broadcast_mgid{0xff12'401b'ffff'0000, 0xffff'ffff};
inline constexpr std::uint32_t broadcast_qkey = 0x0b1b;  // as OpenSM has it
// The upper half of a link-local MGID that the administrator has chosen.
inline constexpr std::uint64_t assigned_mgid_prefix = 0xff12'a01b'fe80'0000;

}  // namespace hcasim::subnet
