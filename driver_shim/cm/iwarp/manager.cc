#include "driver_shim/cm/iwarp/manager.h"

#include <algorithm>

namespace hcasim::cm {

using verbs::Errno;

namespace {

using EventKind = hca::iwarp::ConnectionEvent::Kind;

hca::iwarp::ConnectionId card_id(const Connection& connection) {
  return hca::iwarp::ConnectionId{connection.local_id};
}

hca::iwarp::Offer to_mpa(const Offer& offer) {
  return {offer.responder_resources, offer.initiator_depth, offer.private_data};
}

Offer from_mpa(const hca::iwarp::Offer& offer) {
  const auto depth = [](std::uint32_t reads) {
    return static_cast<std::uint8_t>(std::min<std::uint32_t>(reads, UINT8_MAX));
  };
  return {.private_data = offer.private_data,
          .responder_resources = depth(offer.ird),
          .initiator_depth = depth(offer.ord)};
}

Address address_of(const hca::iwarp::Endpoint& end) { return {.lid = end.node, .port = end.port}; }

}  // namespace

IwarpManager::IwarpManager(sim::Scheduler& scheduler, hca::iwarp::Connections& card,
                           const verbs::DeviceAttributes& device)
    : Stage{scheduler, Clock::continuous()}, card_{card}, device_{device} {
  card_.set_handler([this](const Event& event) {
    events_.push_back(event);
    wake();
  });
}

Errno IwarpManager::listen(Port port, PortSpace space, Admit admit) {
  if (space != PortSpace::tcp) return Errno::eopnotsupp;
  if (!card_.listen(port)) return Errno::eaddrinuse;
  listeners_[port] = {std::move(admit)};
  return Errno::ok;
}

void IwarpManager::stop_listening(Port port, PortSpace space) {
  if (space != PortSpace::tcp) return;
  while (const Connection* request = take_request(port)) release(*request);
  card_.stop_listening(port);
  listeners_.erase(port);
}

const Connection* IwarpManager::take_request(Port port) {
  const auto listener = listeners_.find(port);
  while (listener != listeners_.end() && !listener->second.backlog.empty()) {
    const auto found = connections_.find(listener->second.backlog.front());
    listener->second.backlog.pop_front();
    if (found != connections_.end()) return &found->second;
  }
  return nullptr;
}

// Neither depth may be 0, since the ready-to-receive message is a read.
Offer IwarpManager::within_limits(Offer offer) const {
  offer.responder_resources =
      std::clamp<std::uint8_t>(offer.responder_resources, 1, device_.max_qp_rd_atom);
  offer.initiator_depth =
      std::clamp<std::uint8_t>(offer.initiator_depth, 1, device_.max_qp_init_rd_atom);
  return offer;
}

verbs::Result<const Connection*> IwarpManager::request(const Address& to, verbs::Service service,
                                                       verbs::Qpn qpn, const Offer& offer,
                                                       const Address& from) {
  if (service != verbs::Service::rc || to.space != PortSpace::tcp) return Errno::eopnotsupp;
  const Offer own = within_limits(offer);
  const auto id = card_.connect(qpn, from.port, {to.lid, to.port}, to_mpa(own));
  if (!id) return Errno::einval;
  const Connection& connection =
      connections_[raw(*id)] = {.active = true,
                                .local_address = {device_.lid, from.port, from.ip},
                                .peer_address = to,
                                .local_qpn = qpn,
                                .local = own,
                                .local_id = raw(*id)};
  announce(connection);
  return &connection;
}

Errno IwarpManager::reply(const Connection& connection, verbs::Qpn qpn, const Offer& offer) {
  const Offer own = within_limits(offer);
  if (connection.state != State::request_received ||
      !card_.accept(card_id(connection), qpn, to_mpa(own)))
    return Errno::einval;
  Connection& accepted = connections_.at(connection.local_id);
  accepted.local = own;
  accepted.local_qpn = qpn;
  enter(accepted, State::reply_sent);
  return Errno::ok;
}

// MPA has no third message, to send or to miss.
Errno IwarpManager::establish(const Connection& /*connection*/) { return Errno::einval; }
Errno IwarpManager::assume_established(const Connection& /*connection*/) { return Errno::ok; }

Errno IwarpManager::reject(const Connection& connection, const PrivateData& private_data,
                           RejectReason reason) {
  if (connection.state != State::request_received ||
      !card_.reject(card_id(connection), private_data))
    return Errno::einval;
  connections_.at(connection.local_id).reject_reason = reason;
  enter(connection, State::rejected);
  return Errno::ok;
}

Errno IwarpManager::disconnect(const Connection& connection) {
  if (connection.state != State::established && connection.state != State::reply_sent)
    return Errno::einval;
  card_.close(card_id(connection));
  enter(connection, State::disconnecting);
  return Errno::ok;
}

// As in Linux, a close that has begun goes on, and any other connection is reset.
void IwarpManager::release(const Connection& connection) {
  if (connection.state == State::request_received) {
    card_.reject(card_id(connection), {});
  } else if (connection.state < State::disconnecting) {
    card_.abort(card_id(connection));
  }
  connections_.erase(std::uint32_t{connection.local_id});
}

void IwarpManager::enter(const Connection& connection, State state) {
  connections_.at(connection.local_id).state = state;
  announce(connection);
}

void IwarpManager::tick(Time /*now*/) {
  for (; !events_.empty(); events_.pop_front()) {
    const Event& event = events_.front();
    if (event.kind == EventKind::requested) {
      on_request(event);
    } else if (const auto found = connections_.find(raw(event.id)); found != connections_.end()) {
      on_progress(found->second, event);
    }
  }
}

// TCP has delivered the request, so it cannot be ignored as if lost: it is reset.
void IwarpManager::on_request(const Event& event) {
  const auto found = listeners_.find(event.local.port);
  if (found == listeners_.end()) return card_.abort(event.id);
  Listener& listener = found->second;
  const std::uint32_t id = raw(event.id);
  const Connection& request = connections_[id] = {.state = State::request_received,
                                                  .local_address = address_of(event.local),
                                                  .peer_address = address_of(event.remote),
                                                  .peer = from_mpa(event.peer),
                                                  .local_id = id};
  if (!listener.admit) {
    listener.backlog.push_back(id);
  } else if (listener.admit(request) != Admission::take) {
    connections_.erase(id);
    return card_.abort(event.id);
  }
  announce(request);
}

void IwarpManager::on_progress(Connection& connection, const Event& event) {
  if (connection.state == State::request_sent) {
    connection.local_address.port = event.local.port;
    connection.peer = from_mpa(event.peer);
  }
  if (event.kind == EventKind::established) {
    if (is_connecting(connection.state)) enter(connection, State::established);
  } else if (!is_connecting(connection.state)) {
    enter(connection, State::disconnected);
  } else if (event.kind == EventKind::timed_out) {
    enter(connection, State::unreachable);
  } else {
    connection.reject_reason = event.kind == EventKind::rejected ? RejectReason::consumer
                                                                 : RejectReason::invalid_service_id;
    enter(connection, State::rejected);
  }
}

}  // namespace hcasim::cm
