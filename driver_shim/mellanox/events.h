#pragma once

#include <optional>

#include "driver_shim/verbs/work.h"
#include "models/mellanox/codes.h"

namespace hcasim::mellanox {

// What an asynchronous event is about. A port counts as the card.
enum class Subject { card, qp, cq, srq };

constexpr Subject subject_of(hca::EventType type) {
  switch (type) {
    using enum hca::EventType;
    case device_fatal:
    case port_err:
    case port_active: return Subject::card;
    case cq_err: return Subject::cq;
    case srq_err:
    case srq_limit_reached: return Subject::srq;
    default: return Subject::qp;
  }
}

inline std::optional<verbs::AsyncEvent> async_event_of(const Eqe& eqe) {
  const std::optional<hca::EventType> type = event_of(eqe);
  if (!type) return std::nullopt;
  verbs::AsyncEvent event{*type};
  switch (subject_of(*type)) {
    case Subject::card: event.port = eqe.get<Eqe::port>(); break;
    case Subject::qp: event.qpn = eqe.get<Eqe::qpn>(); break;
    case Subject::cq: event.cqn = eqe.get<Eqe::cqn>(); break;
    case Subject::srq: event.srqn = eqe.get<Eqe::srqn>(); break;
  }
  return event;
}

}  // namespace hcasim::mellanox
