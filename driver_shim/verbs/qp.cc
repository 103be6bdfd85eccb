#include "driver_shim/verbs/qp.h"

namespace hcasim::verbs {

Errno Qp::bind_mw(Window& window, const Region& region, SendRequest request) {
  if (window.type != WindowType::one) return Errno::einval;
  if (window.pd != region.pd) return Errno::eperm;
  request.opcode = Opcode::bind_mw;
  request.bind.rkey = hca::with_next_tag(window.rkey);
  request.bind.type = WindowType::one;
  request.bind.region = region.key;
  const Errno outcome = post_send(request);
  if (outcome == Errno::ok) window.rkey = request.bind.rkey;
  return outcome;
}

Errno Qp::modify(const QpAttributes& change) {
  const Errno outcome = driver_.modify_qp(number_, change);
  if (outcome == Errno::ok && change.state == QpState::reset) reset_queues();
  return outcome;
}

Errno Qp::connect(const ConnectionSettings& own, const Peer& peer) {
  const Errno outcome = modify(ready_to_receive(service_, own, peer));
  return outcome == Errno::ok ? modify(ready_to_send(service_, own)) : outcome;
}

void connect(Qp& a, Qp& b, const ConnectionSettings& of_a, const ConnectionSettings& of_b) {
  require(a.connect(of_a, {b.lid(), b.number(), of_b.starting_psn}), "connect a QP");
  require(b.connect(of_b, {a.lid(), a.number(), of_a.starting_psn}), "connect a QP");
}

}  // namespace hcasim::verbs
