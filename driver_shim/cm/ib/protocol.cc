#include "driver_shim/cm/ib/protocol.h"

#include <tuple>

#include "driver_shim/cm/ib/lookup.h"
#include "sim/scheduler.h"

namespace hcasim::cm {

using verbs::Errno;
using verbs::Lid;

namespace {

constexpr std::uint64_t random_stream = std::uint64_t{'C'} << 56;
constexpr Port first_ephemeral_port = 49152;
constexpr std::uint32_t ephemeral_ports = 16384;

Ip default_ip(Lid lid) { return Ip::v4(10U << 24 | raw(lid)); }

constexpr bool awaits_answer(State state) {
  return state == State::request_sent || state == State::reply_sent ||
         state == State::disconnecting;
}

}  // namespace

Protocol::Protocol(sim::Scheduler& scheduler, Lid lid, std::uint64_t seed, Patience patience,
                   Send send)
    : Stage{scheduler, Clock::continuous(), Role::timer},
      lid_{lid},
      random_{seed, random_stream | raw(lid)},
      patience_{patience},
      send_{std::move(send)},
      // Never 0, which stands for an ID that is not known yet.
      next_id_{static_cast<std::uint32_t>(1 + random_.below(1U << 31))} {}

Errno Protocol::listen(ServiceKey service, Admit admit) {
  const bool added = listeners_.try_emplace(service, Listener{std::move(admit)}).second;
  return added ? Errno::ok : Errno::eaddrinuse;
}

void Protocol::stop_listening(ServiceKey service) {
  while (const Connection* connection = take_request(service)) release(connection->local_id);
  listeners_.erase(service);
}

const Connection* Protocol::take_request(ServiceKey service) {
  const auto listener = listeners_.find(service);
  while (listener != listeners_.end() && !listener->second.backlog.empty()) {
    const auto exchange = exchanges_.find(listener->second.backlog.front());
    listener->second.backlog.pop_front();
    if (exchange != exchanges_.end()) return &exchange->second.connection;
  }
  return nullptr;
}

verbs::Result<const Connection*> Protocol::request(const Address& to, verbs::Service service,
                                                   verbs::Qpn qpn, const Offer& offer,
                                                   const Address& from) {
  const bool lookup = service == verbs::Service::ud;
  if (!is_valid(offer, lookup ? lookup_request_data_bytes : request_data_bytes))
    return Errno::einval;
  Exchange& exchange = add(
      {.active = true, .service = service, .peer_address = to, .local_qpn = qpn, .local = offer},
      patience_);
  Connection& connection = exchange.connection;
  const auto port = static_cast<Port>(first_ephemeral_port + connection.local_id % ephemeral_ports);
  connection.local_address = {lid_, from.port == 0 ? port : from.port,
                              from.ip.is_any() ? default_ip(lid_) : from.ip, to.space};
  if (to.ip.is_any()) connection.peer_address.ip = default_ip(to.lid);
  if (!offer.starting_psn) connection.local.starting_psn = random_psn();
  exchange.transaction = new_transaction(exchange);
  send(exchange, lookup ? encode_sidr_req(connection) : encode_req(connection, patience_),
       State::request_sent);
  return &connection;
}

Errno Protocol::reply(std::uint32_t id, verbs::Qpn qpn, const Offer& offer) {
  Exchange& exchange = exchanges_.at(id);
  Connection& connection = exchange.connection;
  const bool lookup = connection.service == verbs::Service::ud;
  if (connection.state != State::request_received) return Errno::einval;
  if (!is_valid(offer, lookup ? lookup_reply_data_bytes : reply_data_bytes)) return Errno::einval;
  const auto psn = offer.starting_psn ? offer.starting_psn : connection.local.starting_psn;
  connection.local = offer;
  connection.local.starting_psn = psn;
  connection.local_qpn = qpn;
  if (lookup) {
    send(exchange, encode_sidr_rep(connection, offer.private_data), State::established);
  } else {
    send(exchange, encode_rep(connection), State::reply_sent);
  }
  return Errno::ok;
}

Errno Protocol::establish(std::uint32_t id) {
  Exchange& exchange = exchanges_.at(id);
  if (exchange.connection.state != State::reply_received) return Errno::einval;
  send(exchange, encode_rtu(exchange.connection), State::established);
  return Errno::ok;
}

Errno Protocol::reject(std::uint32_t id, const PrivateData& private_data, RejectReason reason) {
  Exchange& exchange = exchanges_.at(id);
  Connection& connection = exchange.connection;
  const bool lookup = connection.service == verbs::Service::ud;
  if (!is_connecting(connection.state) || (lookup && connection.active)) return Errno::einval;
  if (private_data.size() > (lookup ? lookup_reply_data_bytes : reject_data_bytes))
    return Errno::einval;
  Rejected rejected = Rejected::other;
  if (connection.state == State::request_received) rejected = Rejected::request;
  if (connection.state == State::reply_received) rejected = Rejected::reply;
  connection.reject_reason = reason;
  send(exchange,
       lookup ? encode_sidr_rep(connection, private_data)
              : encode_rej(connection, rejected, reason, private_data),
       State::rejected);
  return Errno::ok;
}

Errno Protocol::disconnect(std::uint32_t id) {
  Exchange& exchange = exchanges_.at(id);
  const Connection& connection = exchange.connection;
  if (connection.state != State::established || connection.service == verbs::Service::ud)
    return Errno::einval;
  exchange.transaction = new_transaction(exchange);
  send(exchange, encode_dreq(connection), State::disconnecting);
  return Errno::ok;
}

Errno Protocol::assume_established(std::uint32_t id) {
  Exchange& exchange = exchanges_.at(id);
  if (exchange.connection.state == State::established) return Errno::eisconn;
  if (exchange.connection.state != State::reply_sent) return Errno::einval;
  enter(exchange, State::established);
  return Errno::ok;
}

void Protocol::release(std::uint32_t id) {
  Exchange& exchange = exchanges_.at(id);
  // At most one of these fits the connection's state.
  if (reject(id, {}, RejectReason::consumer) != Errno::ok) std::ignore = disconnect(id);
  exchange.released = true;
  if (exchange.connection.state != State::disconnecting) forget(exchange);
}

Protocol::Exchange& Protocol::add(const Connection& connection, Patience patience) {
  const std::uint32_t id = next_id_++;
  Exchange& exchange = exchanges_[id] = {.connection = connection, .patience = patience};
  exchange.connection.local_id = id;
  return exchange;
}

void Protocol::forget(Exchange& exchange) {
  const Connection& connection = exchange.connection;
  set_timer(exchange, never);
  if (!connection.active) requests_seen_.erase({connection.peer_address.lid, connection.peer_id});
  exchanges_.erase(std::uint32_t{connection.local_id});
}

std::uint64_t Protocol::new_transaction(const Exchange& exchange) {
  return std::uint64_t{++transactions_} << 32 | exchange.connection.local_id;
}

std::uint32_t Protocol::random_psn() {
  return static_cast<std::uint32_t>(random_.below(verbs::max_psn + 1));
}

void Protocol::send(Exchange& exchange, Mad mad, State next) {
  mad.set<Mad::transaction>(exchange.transaction);
  exchange.last_sent = mad;
  repeat(exchange);
  enter(exchange, next);
}

void Protocol::repeat(const Exchange& exchange) {
  if (exchange.last_sent) send_(exchange.connection.peer_address.lid, *exchange.last_sent);
}

void Protocol::enter(Exchange& exchange, State state) {
  exchange.connection.state = state;
  exchange.retries = 0;
  set_timer(exchange,
            awaits_answer(state) ? scheduler().now() + exchange.patience.interval() : never);
  if (exchange.released) return forget(exchange);
  changes.emit(exchange.connection);
}

void Protocol::set_timer(Exchange& exchange, Time time) {
  const std::uint32_t id = exchange.connection.local_id;
  timers_.erase({exchange.repeat_at, id});
  exchange.repeat_at = time;
  if (time != never) timers_.emplace(time, id);
  wake();
}

void Protocol::tick(Time now) {
  while (!timers_.empty() && timers_.begin()->first <= now) {
    Exchange& exchange = exchanges_.at(timers_.begin()->second);
    if (exchange.retries < exchange.patience.max_retries) {
      ++exchange.retries;
      repeat(exchange);
      set_timer(exchange, now + exchange.patience.interval());
    } else {
      const bool leaving = exchange.connection.state == State::disconnecting;
      enter(exchange, leaving ? State::disconnected : State::unreachable);
    }
  }
}

}  // namespace hcasim::cm
