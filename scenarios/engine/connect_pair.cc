#include "scenarios/engine/connect_pair.h"

#include <fmt/format.h>

#include "driver_shim/cm/manager.h"
#include "scenarios/engine/system.h"

namespace hcasim::scenarios {
namespace {

// perftest's. No dissector takes it for another protocol's.
constexpr cm::Port port = 18515;

cm::Offer offer_of(const Endpoint& end, const Endpoint& peer) {
  return {.responder_resources = end.settings.max_dest_rd_atomic,
          .initiator_depth = end.settings.max_rd_atomic,
          .rnr_retry = peer.settings.rnr_retry,
          .retry_count = end.settings.retry_count,
          .timeout = end.settings.timeout,
          .path_mtu = end.settings.path_mtu,
          .min_rnr_timer = end.settings.min_rnr_timer};
}

void make_ready(const Endpoint& end, const cm::Connection& connection) {
  if (end.node.cm().moves_qps()) return;
  verbs::ConnectionSettings settings = connection.qp_settings();
  settings.timeout = end.settings.timeout;
  settings.retry_count = end.settings.retry_count;
  verbs::require(end.qp.connect(settings, connection.qp_peer()), "make a QP ready to send");
}

void await(const Endpoint& end, const cm::Connection& connection, cm::State from) {
  end.node.cm().wait_while(connection, from);
  if (connection.state <= cm::State::established) return;
  throw Failure{fmt::format("{} cannot connect: the peer did not answer", end.node.name())};
}

void loop_back(const Endpoint& end, const Endpoint& peer) {
  verbs::require(end.qp.connect(end.settings, {peer.qp.lid(), peer.qp.number()}), "connect a QP");
}

}  // namespace

void connect_pair(const Endpoint& active, const Endpoint& passive) {
  if (&active.node == &passive.node && !active.node.cm().moves_qps()) {
    loop_back(active, passive);
    if (&active.qp != &passive.qp) loop_back(passive, active);
    return;
  }
  if (&active.qp == &passive.qp) {
    throw Failure{fmt::format("{} cannot connect a QP to itself: a TCP connection has two ends",
                              active.node.name())};
  }
  cm::Manager& caller = active.node.cm();
  cm::Manager& listener = passive.node.cm();
  verbs::require(listener.listen(port), "listen for a connection");
  const cm::Connection& outgoing =
      *verbs::require(caller.request({passive.node.lid(), port}, verbs::Service::rc,
                                     active.qp.number(), offer_of(active, passive)),
                      "request a connection");

  const cm::Connection& incoming = *listener.next_request(port);
  listener.stop_listening(port);
  verbs::require(listener.reply(incoming, passive.qp.number(), offer_of(passive, active)),
                 "accept a connection");
  make_ready(passive, incoming);

  await(active, outgoing, cm::State::request_sent);
  if (outgoing.state == cm::State::reply_received) {
    make_ready(active, outgoing);
    verbs::require(caller.establish(outgoing), "establish a connection");
  }
  await(passive, incoming, cm::State::reply_sent);
}

}  // namespace hcasim::scenarios
