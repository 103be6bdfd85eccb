#pragma once

#include <cstdint>

// Limits that are the driver's choice, and not the card's.
namespace hcasim::mlx4::driver {

inline constexpr std::uint8_t log_mtts = 28;        // Linux's, on a host with ample memory
inline constexpr std::uint32_t max_read_sges = 30;  // so that the WQE fits in 512 bytes

}  // namespace hcasim::mlx4::driver
