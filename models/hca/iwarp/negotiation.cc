#include "models/hca/iwarp/negotiation.h"

#include <algorithm>
#include <utility>

#include "fabric/iwarp/start_frame.h"

namespace hcasim::hca::iwarp {
namespace {

using FrameKind = wire::StartFrame::Kind;
using EventKind = ConnectionEvent::Kind;

constexpr std::uint16_t first_dynamic_port = 49152;
constexpr std::uint16_t dynamic_ports = 16384;

// An empty Read's STags are never checked. These are the ones that Linux's irdma driver uses.
constexpr wire::ReadRequest ready_message{.sink_stag = 0xabcd, .source_stag = 0x1234};

void send_start_frame(Stack& stack, Connection& connection, FrameKind kind) {
  const Offer& own = connection.own;
  const wire::StartFrame frame{kind, own.ird, own.ord, own.private_data};
  stack.tcp.send(connection, wire::encode(frame, stack.core.chip.simulation.buffers),
                 {.push = true});
}

}  // namespace

void Negotiation::set_handler(std::function<void(const ConnectionEvent&)> handler) {
  stack_.handler = std::move(handler);
}

bool Negotiation::listen(std::uint16_t port) { return stack_.listening_ports.insert(port).second; }

void Negotiation::stop_listening(std::uint16_t port) { stack_.listening_ports.erase(port); }

std::optional<ConnectionId> Negotiation::connect(Qpn qpn, std::uint16_t local_port, Endpoint remote,
                                                 const Offer& offer) {
  QueuePair* qp = unconnected_qp(qpn);
  if (qp == nullptr || offer.private_data.size() > max_private_data) return std::nullopt;
  const Endpoint local{core_.chip.lid, local_port != 0 ? local_port : pick_port(remote)};
  if (local == remote || stack_.table.find(local.port, remote) != nullptr) return std::nullopt;

  Connection& connection = stack_.table.open(local, remote);
  connection.known_to_driver = true;
  connection.own = offer;
  stack_.table.attach(connection, *qp);
  stack_.tcp.send_syn(connection);
  return connection.id;
}

bool Negotiation::accept(ConnectionId id, Qpn qpn, const Offer& offer) {
  Connection* connection = waiting_request(id);
  QueuePair* qp = unconnected_qp(qpn);
  if (connection == nullptr || qp == nullptr) return false;
  if (offer.private_data.size() > max_private_data) return false;
  connection->own = offer;
  stack_.table.attach(*connection, *qp);
  establish(*connection, Phase::awaiting_ready);
  send_start_frame(stack_, *connection, FrameKind::acceptance);
  return true;
}

bool Negotiation::reject(ConnectionId id, ConstBytes private_data) {
  Connection* connection = waiting_request(id);
  if (connection == nullptr || private_data.size() > max_private_data) return false;
  connection->own.private_data.assign(private_data.begin(), private_data.end());
  connection->known_to_driver = false;
  send_start_frame(stack_, *connection, FrameKind::rejection);
  stack_.wind_down(*connection, EventKind::rejected);
  return true;
}

void Negotiation::close(ConnectionId id) {
  Connection* connection = stack_.table.find(id);
  if (connection == nullptr || connection->phase >= Phase::draining) return;
  if (!receives_fpdus_in(connection->phase)) return stack_.abort(*connection, EventKind::closed);
  connection->phase = Phase::draining;
  stack_.resume(*connection);
}

void Negotiation::abort(ConnectionId id) {
  Connection* connection = stack_.table.find(id);
  if (connection == nullptr || !connection->known_to_driver) return;
  stack_.abort(*connection, EventKind::reset);
}

void Negotiation::send_request(Connection& connection) {
  connection.phase = Phase::awaiting_reply;
  stack_.tcp.acknowledge(connection, core_.chip.now());
  send_start_frame(stack_, connection, FrameKind::request);
}

void Negotiation::on_start_frame(Connection& connection, const fabric::Packet& packet) {
  std::optional<wire::StartFrame> frame = wire::decode_start_frame(packet);
  const bool is_request = frame && frame->kind == FrameKind::request;
  if (!frame ||
      connection.phase != (is_request ? Phase::awaiting_request : Phase::awaiting_reply)) {
    return stack_.abort(connection, EventKind::reset);
  }
  connection.peer = {frame->ird, frame->ord, std::move(frame->private_data)};

  if (frame->kind == FrameKind::rejection) {
    stack_.wind_down(connection, EventKind::rejected);
  } else if (frame->kind == FrameKind::acceptance) {
    send_ready_message(connection);
    establish(connection, Phase::streaming);
  } else if (stack_.listening_ports.contains(connection.local.port)) {
    connection.phase = Phase::awaiting_driver;
    stack_.tell_driver(connection, EventKind::requested);
  } else {
    stack_.abort(connection, EventKind::reset);
  }
}

QueuePair* Negotiation::unconnected_qp(Qpn qpn) {
  QueuePair* qp = core_.find_qp(qpn);
  if (qp == nullptr || stack_.table.find(*qp) != nullptr) return nullptr;
  return qp->state == QpState::init || qp->state == QpState::rtr ? qp : nullptr;
}

Connection* Negotiation::waiting_request(ConnectionId id) {
  Connection* connection = stack_.table.find(id);
  return connection != nullptr && connection->phase == Phase::awaiting_driver ? connection
                                                                              : nullptr;
}

// If every port is taken, so is the one that this returns.
std::uint16_t Negotiation::pick_port(Endpoint remote) {
  std::uint16_t port = 0;
  for (std::uint32_t tries = 0; tries < dynamic_ports; ++tries) {
    port = static_cast<std::uint16_t>(first_dynamic_port + ports_picked_++ % dynamic_ports);
    if (!stack_.listening_ports.contains(port) && stack_.table.find(port, remote) == nullptr) break;
  }
  return port;
}

void Negotiation::establish(Connection& connection, Phase phase) {
  QueuePair& qp = *connection.qp;
  connection.phase = phase;
  connection.own.ord = std::min(connection.own.ord, connection.peer.ird);
  qp.context.initiator_depth = connection.own.ord;
  qp.context.responder_resources = connection.own.ird;
  core_.set_state(qp, QpState::rts);
  stack_.tell_driver(connection, EventKind::established);
}

void Negotiation::send_ready_message(Connection& connection) {
  Outbound& outbound = connection.outbound;
  const wire::Fpdu fpdu{
      .message = wire::Message::read_request, .msn = outbound.read_msn++, .read = ready_message};
  outbound.reads.push({.sink = {.key = Key{ready_message.sink_stag}}});
  stack_.tcp.send(connection, wire::encode(fpdu), {.push = true});
}

}  // namespace hcasim::hca::iwarp
