#include "models/hca/waits.h"

#include <fmt/format.h>

#include "sim/names.h"

namespace hcasim::hca {

bool has_prospects(const Transport& transport, const QueuePair& qp, Time since) {
  if (qp.state == QpState::error) {
    const bool is_polled = qp.deadline != never || qp.in_flush_list;
    return is_polled && (qp.receive.empty_as_of < since || !qp.receive.prefetched.empty());
  }
  return transport.has_prospects(qp, since);
}

std::optional<std::string> describe_wait(const Transport& transport, const QueuePair& qp) {
  const auto name = fmt::format("QP {:#x}", raw(qp.qpn));
  if (qp.state == QpState::error || qp.state == QpState::sq_error) {
    return fmt::format("{} is in the {} state", name, sim::name_of(qp.state));
  }
  if (qp.send.requests.empty()) return std::nullopt;
  const char* otherwise =
      qp.state == QpState::rts ? "for its turn" : "for the QP to be moved to RTS";
  return fmt::format("{} ({}) has {} unfinished; the oldest, a {}, waits {}", name,
                     sim::name_of(qp.state), qp.send.requests.size(),
                     sim::name_of(qp.send.requests.front().wqe.opcode),
                     transport.describe_wait(qp).value_or(otherwise));
}

}  // namespace hcasim::hca
