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

// The engine can work with any context that passes, whatever else is wrong with it.
bool is_usable(const Ring& ring);
bool is_usable(const QpContext& context, QpState state);

std::uint64_t total_length(const SgeList& sges);
std::uint64_t message_length(const SendWqe& wqe);

// What can be said against a WQE before any key is looked at.
Status check_send(const QpContext& context, const SendWqe& wqe, bool memory_extensions);

}  // namespace hcasim::hca
