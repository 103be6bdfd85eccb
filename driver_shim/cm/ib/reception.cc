// What Protocol does with each message that arrives.

#include "driver_shim/cm/ib/lookup.h"
#include "driver_shim/cm/ib/protocol.h"

namespace hcasim::cm {

using verbs::Lid;

void Protocol::receive(Lid from, const Mad& mad) {
  if (!mad.is_cm_message()) return;
  const Attribute attribute = mad.get<Mad::attribute>();
  if (attribute == Attribute::req || attribute == Attribute::sidr_req) return on_request(from, mad);
  if (attribute == Attribute::sidr_rep) return on_sidr_rep(from, mad);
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

void Protocol::on_request(Lid from, const Mad& mad) {
  const bool lookup = mad.get<Mad::attribute>() == Attribute::sidr_req;
  const PeerKey peer{from, mad.get<Mad::sender_id>()};
  if (const auto seen = requests_seen_.find(peer); seen != requests_seen_.end()) {
    const Exchange& exchange = exchanges_.at(seen->second);
    const State state = exchange.connection.state;
    if (lookup || state == State::reply_sent || state == State::rejected) repeat(exchange);
    return;
  }
  Connection connection{.local_address = {.lid = lid_}, .peer_address = {.lid = from}};
  if (lookup) decode_sidr_req(mad, connection);
  const Patience patience = lookup ? patience_ : decode_req(mad, connection);
  const auto listener =
      listeners_.find({connection.local_address.space, connection.local_address.port});
  if (listener == listeners_.end()) connection.reject_reason = RejectReason::invalid_service_id;
  if (connection.reject_reason) return answer_stranger(from, mad, *connection.reject_reason);

  connection.state = State::request_received;
  connection.local.starting_psn = random_psn();
  Exchange& exchange = add(connection, patience);
  exchange.transaction = mad.get<Mad::transaction>();
  requests_seen_[peer] = exchange.connection.local_id;
  admit(exchange, listener->second);
}

void Protocol::admit(Exchange& exchange, Listener& listener) {
  const std::uint32_t id = exchange.connection.local_id;
  if (!listener.admit) listener.backlog.push_back(id);
  switch (listener.admit ? listener.admit(exchange.connection) : Admission::take) {
    case Admission::take: return enter(exchange, State::request_received);
    case Admission::refuse:
      require(reject(id, {}, RejectReason::invalid_service_id), "refuse a request");
      return forget(exchange);
    case Admission::ignore: return forget(exchange);
  }
}

void Protocol::on_sidr_rep(Lid from, const Mad& mad) {
  const auto found = exchanges_.find(mad.body<SidrRep>().get<SidrRep::request_id>());
  if (found == exchanges_.end()) return;
  Connection& connection = found->second.connection;
  if (connection.service != verbs::Service::ud || connection.state != State::request_sent ||
      connection.peer_address.lid != from) {
    return;
  }
  decode_sidr_rep(mad, connection);
  enter(found->second, connection.reject_reason ? State::rejected : State::established);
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
  } else if (attribute == Attribute::sidr_req) {
    Connection refused;
    decode_sidr_req(mad, refused);
    refused.reject_reason = reason;
    answer = encode_sidr_rep(refused, {});
  } else {
    return;
  }
  answer.set<Mad::transaction>(mad.get<Mad::transaction>());
  send_(from, answer);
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
                       connection.service != verbs::Service::ud &&
                       (connection.peer_id == 0 || connection.peer_id == sender);
  return is_peer ? &found->second : nullptr;
}

}  // namespace hcasim::cm
