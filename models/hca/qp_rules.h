#pragma once

#include <cstdint>

#include "models/hca/contexts.h"
#include "models/hca/descriptors.h"

// The rules of queue pairs, as plain functions.
namespace hcasim::hca {

// Whether software may ask for the transition.
bool may_transition(QpState from, QpState to);

constexpr bool receives_in(QpState state) {
  return state != QpState::reset && state != QpState::init && state != QpState::error;
}
// In SQD, requests that have started still finish.
constexpr bool transmits_in(QpState state) {
  return state == QpState::rts || state == QpState::sqd;
}
constexpr bool flushes_sends_in(QpState state) {
  return state == QpState::sq_error || state == QpState::error;
}

constexpr bool goes_on_wire(Opcode opcode) {
  return opcode != Opcode::nop && !is_key_operation(opcode);
}

// Two ports may talk if they are in one partition, and at least one is a full member.
constexpr bool pkeys_match(std::uint16_t a, std::uint16_t b) {
  constexpr int full_member = 0x8000;
  const int partition = a & ~full_member;
  return partition != 0 && partition == (b & ~full_member) && ((a | b) & full_member) != 0;
}

// The engine can work with any context that passes, whatever else is wrong with it.
bool is_usable(const Ring& ring, std::uint32_t shortest_stride = 16);
bool has_usable_rings(const QpContext& context);

std::uint64_t total_length(const SgeList& sges);
std::uint64_t message_length(const SendWqe& wqe);

// What can be said against a WQE before any key is looked at, whatever the transport.
Status check_send(const QpContext& context, const SendWqe& wqe, bool memory_extensions);

}  // namespace hcasim::hca
