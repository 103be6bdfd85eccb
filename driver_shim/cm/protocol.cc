#include "driver_shim/cm/protocol.h"

#include "sim/scheduler.h"

namespace hcasim::cm {

using verbs::Errno;
using verbs::Lid;

namespace {

constexpr std::uint64_t random_stream = std::uint64_t{'C'} << 56;
constexpr Port first_ephemeral_port = 49152;
constexpr std::uint32_t ephemeral_ports = 16384;

constexpr std::uint32_t default_ip(Lid lid) { return 10U << 24 | raw(lid); }

constexpr bool awaits_answer(State state) {
  return state == State::request_sent || state == State::reply_sent ||
         state == State::disconnecting;
}

constexpr bool is_connecting(State state) { return state < State::established; }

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

Errno Protocol::listen(Port port) {
  return backlogs_.try_emplace(port).second ? Errno::ok : Errno::eaddrinuse;
}

void Protocol::stop_listening(Port port) {
  while (const Connection* connection = take_request(port)) release(connection->local_id);
  backlogs_.erase(port);
}

const Connection* Protocol::take_request(Port port) {
  const auto backlog = backlogs_.find(port);
  while (backlog != backlogs_.end() && !backlog->second.empty()) {
    const auto exchange = exchanges_.find(backlog->second.front());
    backlog->second.pop_front();
    if (exchange != exchanges_.end()) return &exchange->second.connection;
  }
  return nullptr;
}

verbs::Result<const Connection*> Protocol::request(const Address& to, verbs::Service service,
                                                   verbs::Qpn qpn, const Offer& offer) {
  if (service == verbs::Service::ud || !is_valid(offer, request_data_bytes)) return Errno::einval;
  Exchange& exchange = add(
      {.active = true, .service = service, .peer_address = to, .local_qpn = qpn, .local = offer},
      patience_);
  Connection& connection = exchange.connection;
  const auto port = static_cast<Port>(first_ephemeral_port + connection.local_id % ephemeral_ports);
  connection.local_address = {lid_, port, default_ip(lid_)};
  if (to.ip == 0) connection.peer_address.ip = default_ip(to.lid);
  if (!offer.starting_psn) connection.local.starting_psn = random_psn();
  exchange.transaction = new_transaction(exchange);
  send(exchange, encode_req(connection, patience_), State::request_sent);
  return &connection;
}

Errno Protocol::reply(std::uint32_t id, verbs::Qpn qpn, const Offer& offer) {
  Exchange& exchange = exchanges_.at(id);
  Connection& connection = exchange.connection;
  if (connection.state != State::request_received) return Errno::einval;
  if (!is_valid(offer, reply_data_bytes)) return Errno::einval;
  const auto psn = offer.starting_psn ? offer.starting_psn : connection.local.starting_psn;
  connection.local = offer;
  connection.local.starting_psn = psn;
  connection.local_qpn = qpn;
  send(exchange, encode_rep(connection), State::reply_sent);
  return Errno::ok;
}

Errno Protocol::establish(std::uint32_t id) {
  Exchange& exchange = exchanges_.at(id);
  if (exchange.connection.state != State::reply_received) return Errno::einval;
  send(exchange, encode_rtu(exchange.connection), State::established);
  return Errno::ok;
}

Errno Protocol::reject(std::uint32_t id, const PrivateData& private_data) {
  Exchange& exchange = exchanges_.at(id);
  Connection& connection = exchange.connection;
  if (!is_connecting(connection.state)) return Errno::einval;
  if (private_data.size() > reject_data_bytes) return Errno::einval;
  Rejected rejected = Rejected::other;
  if (connection.state == State::request_received) rejected = Rejected::request;
  if (connection.state == State::reply_received) rejected = Rejected::reply;
  connection.reject_reason = RejectReason::consumer;
  send(exchange, encode_rej(connection, rejected, RejectReason::consumer, private_data),
       State::rejected);
  return Errno::ok;
}

Errno Protocol::disconnect(std::uint32_t id) {
  Exchange& exchange = exchanges_.at(id);
  if (exchange.connection.state != State::established) return Errno::einval;
  exchange.transaction = new_transaction(exchange);
  send(exchange, encode_dreq(exchange.connection), State::disconnecting);
  return Errno::ok;
}

void Protocol::release(std::uint32_t id) {
  Exchange& exchange = exchanges_.at(id);
  const State& state = exchange.connection.state;
  if (is_connecting(state)) require(reject(id, {}), "reject a connection");
  if (state == State::established) require(disconnect(id), "disconnect");
  exchange.released = true;
  if (state != State::disconnecting) forget(exchange);
}

void Protocol::receive(Lid from, const Mad& mad) {
  if (!mad.is_cm_message()) return;
  const Attribute attribute = mad.get<Mad::attribute>();
  if (attribute == Attribute::req) return on_req(from, mad);
  Exchange* const exchange = find(from, mad);
  if (exchange == nullptr) return answer_stranger(from, mad, RejectReason::invalid_comm_id);
  const State state = exchange->connection.state;
  switch (attribute) {
    case Attribute::rep: return on_rep(*exchange, mad);
    case Attribute::rej: return on_rej(*exchange, mad);
    case Attribute::dreq: return on_dreq(*exchange, mad);
    case Attribute::rtu:
      if (state == State::reply_sent) enter(*exchange, State::established);
      return;
    case Attribute::drep:
      if (state == State::disconnecting) enter(*exchange, State::disconnected);
      return;
    default: return;
  }
}

void Protocol::on_req(Lid from, const Mad& mad) {
  const PeerKey peer{from, mad.get<Mad::sender_id>()};
  if (const auto seen = requests_seen_.find(peer); seen != requests_seen_.end()) {
    const Exchange& exchange = exchanges_.at(seen->second);
    const State state = exchange.connection.state;
    if (state == State::reply_sent || state == State::rejected) repeat(exchange);
    return;
  }
  Connection connection{.local_address = {.lid = lid_}, .peer_address = {.lid = from}};
  const Patience patience = decode_req(mad, connection);
  const auto backlog = backlogs_.find(connection.local_address.port);
  if (backlog == backlogs_.end()) connection.reject_reason = RejectReason::invalid_service_id;
  if (connection.reject_reason) return answer_stranger(from, mad, *connection.reject_reason);

  connection.local.starting_psn = random_psn();
  Exchange& exchange = add(connection, patience);
  exchange.transaction = mad.get<Mad::transaction>();
  requests_seen_[peer] = exchange.connection.local_id;
  backlog->second.push_back(exchange.connection.local_id);
  enter(exchange, State::request_received);
}

void Protocol::on_rep(Exchange& exchange, const Mad& mad) {
  const State state = exchange.connection.state;
  if (!exchange.connection.active) return;
  if (state == State::established || state == State::rejected) return repeat(exchange);
  if (state != State::request_sent) return;
  decode_rep(mad, exchange.connection);
  enter(exchange, State::reply_received);
}

void Protocol::on_rej(Exchange& exchange, const Mad& mad) {
  if (!is_connecting(exchange.connection.state)) return;
  decode_rej(mad, exchange.connection);
  exchange.last_sent.reset();
  enter(exchange, State::rejected);
}

void Protocol::on_dreq(Exchange& exchange, const Mad& mad) {
  const State state = exchange.connection.state;
  // A DREQ that follows a lost RTU shows that the peer did connect.
  if (is_connecting(state) && state != State::reply_sent) return;
  if (state == State::rejected || state == State::unreachable) return;
  exchange.transaction = mad.get<Mad::transaction>();
  send(exchange, encode_drep(exchange.connection), State::disconnected);
}

// Answers a message for which no state is kept.
void Protocol::answer_stranger(Lid from, const Mad& mad, RejectReason reason) {
  const Attribute attribute = mad.get<Mad::attribute>();
  const Connection ids{.local_id = attribute == Attribute::req ? 0 : mad.get<Mad::receiver_id>(),
                       .peer_id = mad.get<Mad::sender_id>()};
  Mad answer;
  if (attribute == Attribute::dreq) {
    answer = encode_drep(ids);
  } else if (attribute == Attribute::req || attribute == Attribute::rep) {
    answer = encode_rej(ids, attribute == Attribute::req ? Rejected::request : Rejected::reply,
                        reason, {});
  } else {
    return;
  }
  answer.set<Mad::transaction>(mad.get<Mad::transaction>());
  send_(from, answer);
}

Protocol::Exchange& Protocol::add(const Connection& connection, Patience patience) {
  const std::uint32_t id = next_id_++;
  Exchange& exchange = exchanges_[id] = {.connection = connection, .patience = patience};
  exchange.connection.local_id = id;
  return exchange;
}

Protocol::Exchange* Protocol::find(Lid from, const Mad& mad) {
  std::uint32_t id = mad.get<Mad::receiver_id>();
  const std::uint32_t sender = mad.get<Mad::sender_id>();
  // A requester that gives up before the reply has not learnt this end's ID.
  if (const auto seen = requests_seen_.find({from, sender});
      id == 0 && seen != requests_seen_.end()) {
    id = seen->second;
  }
  const auto found = exchanges_.find(id);
  if (found == exchanges_.end()) return nullptr;
  const Connection& connection = found->second.connection;
  const bool is_peer = connection.peer_address.lid == from &&
                       (connection.peer_id == 0 || connection.peer_id == sender);
  return is_peer ? &found->second : nullptr;
}

void Protocol::forget(Exchange& exchange) {
  const Connection& connection = exchange.connection;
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
