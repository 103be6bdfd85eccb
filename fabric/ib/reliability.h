#pragma once

#include <array>
#include <chrono>
#include <cstdint>

#include "sim/bytes.h"
#include "sim/time.h"

// The arithmetic of reliable transport: sequence numbers, AETH syndromes and timers.
namespace hcasim::fabric::ib {

inline constexpr std::uint32_t psn_mask = 0xff'ffff;

constexpr std::uint32_t psn_add(std::uint32_t psn, std::uint32_t count) {
  return (psn + count) & psn_mask;
}

// How far `psn` is ahead of `reference`, from -2^23 to 2^23 - 1.
constexpr std::int32_t psn_difference(std::uint32_t psn, std::uint32_t reference) {
  return static_cast<std::int32_t>((psn - reference) << 8) >> 8;
}

enum class AckKind : std::uint8_t { ack = 0, rnr_nak = 1, reserved = 2, nak = 3 };

enum class NakCode : std::uint8_t {
  psn_sequence_error = 0,
  invalid_request = 1,
  remote_access_error = 2,
  remote_operational_error = 3,
  invalid_rd_request = 4
};

// The credit count of a responder that does not offer end-to-end flow control.
inline constexpr std::uint8_t no_credit_count = 0x1f;

constexpr std::uint8_t make_syndrome(AckKind kind, std::uint8_t value) {
  return static_cast<std::uint8_t>(raw(kind) << 5 | (value & 0x1f));
}
constexpr std::uint8_t ack_syndrome(std::uint8_t credit_count = no_credit_count) {
  return make_syndrome(AckKind::ack, credit_count);
}
constexpr std::uint8_t rnr_syndrome(std::uint8_t timer) {
  return make_syndrome(AckKind::rnr_nak, timer);
}
constexpr std::uint8_t nak_syndrome(NakCode code) { return make_syndrome(AckKind::nak, raw(code)); }

constexpr AckKind ack_kind(std::uint8_t syndrome) {
  return static_cast<AckKind>(syndrome >> 5 & 3);
}
constexpr std::uint8_t rnr_timer(std::uint8_t syndrome) { return syndrome & 0x1f; }
// The wire may hold a reserved code, which has no name.
constexpr NakCode nak_code(std::uint8_t syndrome) { return static_cast<NakCode>(syndrome & 0x1f); }

// The least wait after an RNR NAK. Timer 0 is the longest.
constexpr Time rnr_delay(std::uint8_t timer) {
  constexpr std::array<std::int64_t, 32> microseconds{
      655'360, 10,     20,     30,     40,     60,      80,      120,     160,     240,    320,
      480,     640,    960,    1'280,  1'920,  2'560,   3'840,   5'120,   7'680,   10'240, 15'360,
      20'480,  30'720, 40'960, 61'440, 81'920, 122'880, 163'840, 245'760, 327'680, 491'520};
  return std::chrono::microseconds{microseconds[timer & 0x1f]};
}

// 4.096 us * 2^exponent. Exponent 0 turns the timer off and gives `never`: do not add to that.
constexpr Time ack_timeout(std::uint8_t exponent) {
  const int bits = exponent & 0x1f;
  return bits == 0 ? never : Time{std::int64_t{4'096'000} << bits};
}

}  // namespace hcasim::fabric::ib
