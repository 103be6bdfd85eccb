#include "models/hca/waits.h"

#include <fmt/format.h>

#include "sim/names.h"

namespace hcasim::hca {
namespace {

std::string reason_for_waiting(const QueuePair& qp) {
  const ib::RequesterState& state = qp.requester;
  const auto peer = fmt::format("QP {:#x} at LID {}", raw(qp.context.remote_qpn),
                                raw(qp.context.path.destination));
  if (state.waits_for_receiver || state.refused_attempt_began >= Time{0}) {
    return fmt::format("for {} to post a receive (RNR NAK, with rnr_retry {})", peer,
                       qp.context.rnr_retry);
  }
  if (state.acknowledged < state.awaited) {
    return fmt::format("for {} to acknowledge PSN {}{}", peer, ib::on_wire(state.acknowledged),
                       qp.context.timeout == 0 ? " (timeout 0 never retries)" : "");
  }
  return qp.state == QpState::rts ? "for its turn" : "for the QP to be moved to RTS";
}

}  // namespace

bool has_prospects(const QueuePair& qp, Time since) {
  if (qp.state == QpState::error) {
    const bool is_polled = qp.deadline != never || qp.in_flush_list;
    return is_polled && (qp.receive.empty_as_of < since || !qp.receive.prefetched.empty());
  }
  const bool is_refused_for_ever =
      qp.context.rnr_retry == retry_for_ever && qp.requester.refused_attempt_began >= since;
  if (is_refused_for_ever) return false;
  return qp.deadline != never || qp.in_execute_list || qp.send.packets_queued != 0;
}

std::optional<std::string> describe_wait(const QueuePair& qp) {
  const auto name = fmt::format("QP {:#x}", raw(qp.qpn));
  if (qp.state == QpState::error || qp.state == QpState::sq_error) {
    return fmt::format("{} is in the {} state", name, sim::name_of(qp.state));
  }
  if (qp.send.requests.empty()) return std::nullopt;
  return fmt::format("{} ({}) has {} unfinished; the oldest, a {}, waits {}", name,
                     sim::name_of(qp.state), qp.send.requests.size(),
                     sim::name_of(qp.send.requests.front().wqe.opcode), reason_for_waiting(qp));
}

}  // namespace hcasim::hca
