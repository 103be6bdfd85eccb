#include "driver_shim/cm/connect.h"

namespace hcasim::cm {

using verbs::Errno;

const Connection& connect(Manager& manager, verbs::Qp& qp, const Address& to, const Offer& offer) {
  const Connection& connection =
      *require(manager.request(to, qp.service(), qp.number(), offer), "request a connection");
  manager.wait_while(connection, State::request_sent);
  if (connection.state != State::reply_received) return connection;

  const Errno moved = qp.connect(connection.qp_settings(), connection.qp_peer());
  // The peer may have given up while the QP was moving.
  if (connection.state != State::reply_received) return connection;
  require(moved == Errno::ok ? manager.establish(connection) : manager.reject(connection),
          "answer a connection reply");
  require(moved, "connect a QP");
  return connection;
}

Errno accept(Manager& manager, const Connection& request, verbs::Qp& qp, const Offer& offer) {
  if (request.state != State::request_received) return Errno::einval;
  if (request.service != qp.service()) return Errno::einval;

  Connection agreed = request;
  agreed.local = offer;
  agreed.local.starting_psn = offer.starting_psn.value_or(request.local.starting_psn.value_or(0));
  if (!manager.moves_qps()) {
    // The QP must be ready before the reply leaves.
    if (!is_valid(offer, reply_data_bytes)) return Errno::einval;
    const Errno moved = qp.connect(agreed.qp_settings(), agreed.qp_peer());
    if (moved != Errno::ok) return moved;
    if (request.state != State::request_received) return outcome(request);
  }
  const Errno replied = manager.reply(request, qp.number(), agreed.local);
  if (replied != Errno::ok) return replied;
  manager.wait_while(request, State::reply_sent);
  return outcome(request);
}

Errno disconnect(Manager& manager, const Connection& connection, verbs::Qp& qp) {
  const auto flush = [&] { return qp.modify({.state = verbs::QpState::error}); };
  const auto part = [&] {
    if (connection.state == State::disconnected) return Errno::ok;
    const Errno asked = manager.disconnect(connection);
    manager.wait_while(connection, State::disconnecting);
    return asked;
  };
  // Flushing first would reset a TCP connection.
  const Errno first = manager.moves_qps() ? part() : flush();
  if (first != Errno::ok) return first;
  return manager.moves_qps() ? flush() : part();
}

Errno outcome(const Connection& connection) {
  if (connection.state == State::rejected) return Errno::econnrefused;
  return connection.state == State::unreachable ? Errno::etimedout : Errno::ok;
}

}  // namespace hcasim::cm
