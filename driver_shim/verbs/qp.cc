#include "driver_shim/verbs/qp.h"

#include "driver_shim/verbs/reporting.h"

namespace hcasim::verbs {

Errno Qp::post_sends(std::span<const SendRequest> list) {
  return reported_post(driver_.observer(), {.queue = send_queue(number_), .sends = list},
                       [&] { return write_sends(list); });
}

Errno Qp::post_receive(const ReceiveRequest& request) {
  return reported_post(driver_.observer(),
                       {.queue = receive_queue(number_), .receives = {&request, 1}},
                       [&] { return write_receive(request); });
}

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
  if (outcome != Errno::ok || change.state != QpState::reset) return outcome;
  reset_queues();
  if (Observer* observer = driver_.observer()) observer->qp_reset(number_);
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
