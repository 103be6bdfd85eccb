#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

namespace hcasim {

using Bytes = std::span<std::uint8_t>;
using ConstBytes = std::span<const std::uint8_t>;

inline constexpr std::uint32_t KiB = 1024;
inline constexpr std::uint32_t MiB = 1024 * KiB;
inline constexpr std::uint64_t GiB = 1024ULL * MiB;

// The number inside a strong identifier.
template <typename Enum>
constexpr std::underlying_type_t<Enum> raw(Enum value) {
  return static_cast<std::underlying_type_t<Enum>>(value);
}

template <typename T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
  return (value + divisor - 1) / divisor;
}

template <typename T>
constexpr T round_up(T value, std::type_identity_t<T> multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace hcasim
