#pragma once

#include <cstdint>

namespace hcasim {

// A divisor that is fixed for a run, and not zero. Its remainders take two multiplications, where a
// 64-bit division takes some processors as long as a stage's whole tick.
class Modulus {
 public:
  constexpr explicit Modulus(std::uint64_t value)
      : value_{value}, reciprocal_{UINT64_MAX / value} {}

  constexpr std::uint64_t value() const { return value_; }

  friend constexpr std::uint64_t operator%(std::uint64_t number, Modulus modulus) {
    // The reciprocal is rounded down, so this quotient may be one too small.
    const auto quotient =
        static_cast<std::uint64_t>(__uint128_t{number} * modulus.reciprocal_ >> 64);
    const std::uint64_t rest = number - quotient * modulus.value_;
    return rest < modulus.value_ ? rest : rest - modulus.value_;
  }

 private:
  std::uint64_t value_;
  std::uint64_t reciprocal_;
};

}  // namespace hcasim
