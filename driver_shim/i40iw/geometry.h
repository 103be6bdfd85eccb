#pragma once

#include <cstdint>

#include "driver_shim/verbs/specs.h"
#include "models/i40iw/layouts/cqe.h"
#include "models/i40iw/layouts/registers.h"

// Where a provider puts its rings. Each starts on a page, and a shadow area follows the last.
namespace hcasim::i40iw {

inline constexpr std::uint8_t log_quantum_bytes = 5;
inline constexpr std::uint8_t log_receive_wqe_bytes = 7;

inline constexpr std::uint32_t max_send_ring_quanta = 2048;
inline constexpr std::uint32_t max_receive_ring_quanta = 16384;
// Two blocks that software may be clearing, one quantum of padding, and one that stays empty.
inline constexpr std::uint32_t reserved_send_quanta = 258;
inline constexpr std::uint32_t max_cq_entries = 1'048'575;

constexpr std::uint64_t whole_pages(std::uint64_t bytes) {
  return round_up(bytes, host::page_size);
}

inline std::uint64_t receive_ring_offset(const verbs::QpSpec& qp) {
  return whole_pages(qp.send.bytes());
}
inline std::uint64_t shadow_offset(const verbs::QpSpec& qp) {
  return receive_ring_offset(qp) + whole_pages(qp.receive.bytes());
}
inline std::uint64_t shadow_offset(const verbs::CqSpec& cq) {
  return whole_pages(std::uint64_t{cq.entries} * Cqe::size);
}

template <typename Spec>
std::uint64_t buffer_bytes(const Spec& queue) {
  return shadow_offset(queue) + shadow_bytes;
}

// A send ring of at least this many quanta, and a receive ring of at least this many WQEs.
inline verbs::RingShape send_ring_of(std::uint32_t quanta) {
  return {static_cast<std::uint8_t>(std::countr_zero(std::bit_ceil(quanta))), log_quantum_bytes};
}
inline verbs::RingShape receive_ring_of(std::uint32_t wqes) {
  return {static_cast<std::uint8_t>(std::countr_zero(std::bit_ceil(wqes))), log_receive_wqe_bytes};
}

}  // namespace hcasim::i40iw
