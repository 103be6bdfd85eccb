#include "driver_shim/hosting/ucma/ib/events.h"

#include "driver_shim/cm/ib/lookup.h"
#include "driver_shim/hosting/ucma/parameters.h"
#include "driver_shim/hosting/uverbs/marshal.h"

namespace hcasim::hosting::ucma::ib {
namespace {

Event offer_event(EventType type, const cm::Connection& connection) {
  const cm::Offer& offer = connection.peer;
  rdma_ucm_conn_param parameters = peer_parameters(connection);
  parameters.qp_num = raw(connection.peer_qpn);
  parameters.srq = offer.has_srq;
  parameters.flow_control = offer.flow_control;
  parameters.retry_count = connection.active ? std::uint8_t{0} : offer.retry_count;
  parameters.rnr_retry_count = offer.rnr_retry;
  return {type, 0, {.conn = parameters}};
}

Event rejection(const cm::Connection& connection) {
  Event event{EventType::rejected, raw(connection.reject_reason.value())};
  put_private_data(connection, event.parameters.conn);
  return event;
}

std::optional<Event> lookup_event(const cm::Connection& connection) {
  rdma_ucm_ud_param parameters{};
  put_private_data(connection, parameters);
  if (connection.state == cm::State::request_received)
    return Event{EventType::connect_request, 0, {.ud = parameters}};
  if (!connection.active || connection.state == cm::State::request_sent) return std::nullopt;
  if (connection.reject_reason) {
    return Event{EventType::unreachable,
                 raw(cm::lookup_status(connection.reject_reason)),
                 {.ud = parameters}};
  }
  parameters.qp_num = raw(connection.peer_qpn);
  parameters.qkey = connection.peer.qkey;
  parameters.ah_attr = uverbs::to_ah_attr({connection.peer_address.lid});
  return Event{EventType::established, 0, {.ud = parameters}};
}

}  // namespace

std::optional<Event> event_of(const cm::Connection& connection) {
  using enum cm::State;
  if (connection.state == unreachable) return Event{EventType::unreachable, -ETIMEDOUT};
  if (connection.service == verbs::Service::ud) return lookup_event(connection);
  switch (connection.state) {
    case request_received: return offer_event(EventType::connect_request, connection);
    case reply_received: return offer_event(EventType::connect_response, connection);
    case rejected: return rejection(connection);
    case disconnected: return Event{EventType::disconnected};
    // The library tells the active end, once it has moved the QP.
    case established:
      return connection.active ? std::nullopt : std::optional{Event{EventType::established}};
    default: return std::nullopt;
  }
}

}  // namespace hcasim::hosting::ucma::ib
