#pragma once

#include <cstdint>

#include "driver_shim/verbs/attributes.h"
#include "models/i40iw/card.h"

// What the driver says of its card.
namespace hcasim::i40iw::driver {

// The lower numbers are those of Linux's own queues, and STag 0 stands for bus addresses.
inline constexpr std::uint32_t first_pd = 3;
inline constexpr std::uint32_t first_cq = 3;
inline constexpr std::uint32_t first_qp = 3;
inline constexpr std::uint32_t first_stag = 1;

inline constexpr std::uint32_t max_message_bytes = 0x7fff'ffff;

verbs::DeviceAttributes describe_device(const Card& card);
verbs::PortAttributes describe_port(const Card& card);
// The MAC address, and then zeros.
verbs::Gid describe_gid(const Card& card);

}  // namespace hcasim::i40iw::driver
