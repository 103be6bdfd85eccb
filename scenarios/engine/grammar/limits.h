#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "sim/bytes.h"
#include "sim/time.h"

// What a scenario may ask for, whatever its devices. docs/scenarios.md lists these.
namespace hcasim::scenarios::limits {

inline constexpr std::size_t file_bytes = std::size_t{16} * MiB;
inline constexpr std::size_t nesting = 64;
inline constexpr std::size_t values = 1'000'000;
inline constexpr std::size_t word_bytes = 256;
inline constexpr std::size_t nodes = 4096;
inline constexpr std::size_t swept_keys = 64;
inline constexpr std::size_t points = 100'000;
inline constexpr std::uint64_t region_bytes = 4 * GiB;

// Of the iSER workload.
inline constexpr std::uint32_t sector_bytes = 512;
inline constexpr std::uint32_t io_bytes = 511 * 4 * KiB;  // the pages of one fast registration
inline constexpr std::uint32_t first_burst_bytes = 64 * KiB;
inline constexpr std::uint32_t commands = 512;

// Of the traffic workload: the first three on all nodes together.
inline constexpr std::uint64_t flows = 262'144;
inline constexpr std::uint64_t regions = 4'194'304;
inline constexpr std::uint64_t pages = 16'777'216;
inline constexpr std::uint32_t threads = 64;
inline constexpr std::uint32_t window = 65'536;

// These two keep simulated time far from the end of its 64 bits.
inline constexpr std::uint64_t operations = 1'000'000'000;
inline constexpr Time waiting = std::chrono::hours{24};

}  // namespace hcasim::scenarios::limits
