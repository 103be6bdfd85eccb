#pragma once

#include <cstdint>

namespace hcasim::sim {

// Seeded SplitMix64. The standard distributions differ between library versions, and stored
// results must not.
class Random {
 public:
  // Each user of randomness takes its own `stream`, so that adding one disturbs no other.
  constexpr Random(std::uint64_t seed, std::uint64_t stream) : state_{mix(seed) ^ mix(~stream)} {}

  constexpr std::uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15); }
  constexpr std::uint64_t below(std::uint64_t bound) { return next() % bound; }
  constexpr bool chance(double probability) {
    return static_cast<double>(next() >> 11) * 0x1p-53 < probability;
  }

 private:
  static constexpr std::uint64_t mix(std::uint64_t value) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
  }

  std::uint64_t state_;
};

}  // namespace hcasim::sim
