#include "driver_shim/hosting/ucma/ib/endpoint.h"

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <tuple>

#include "driver_shim/hosting/ucma/ib/events.h"
#include "driver_shim/hosting/ucma/parameters.h"
#include "driver_shim/hosting/uverbs/marshal.h"
#include "driver_shim/subnet/defaults.h"

namespace hcasim::hosting::ucma::ib {
namespace {

using verbs::Access;
using verbs::QpState;
using verbs::Service;

constexpr std::uint32_t rdma_cm_qkey = 0x0123'4567;
// There and back. Stale packets have gone by then, so it is the length of the time-wait too.
constexpr std::uint8_t ack_timeout = subnet::packet_lifetime + 1;
constexpr Time time_wait = std::chrono::nanoseconds{4096LL << ack_timeout};

std::optional<Service> active_service(QpType type) {
  switch (type) {
    case QpType::rc: return Service::rc;
    case QpType::uc: return Service::uc;
    case QpType::ud: return Service::ud;
    case QpType::xrc_send: return Service::xrc;
    default: return std::nullopt;
  }
}

}  // namespace

Endpoint::Endpoint(Transport& transport, const Terms& terms, Report report,
                   const cm::Connection* request)
    : transport_{transport},
      manager_{transport.manager_},
      terms_{terms},
      report_{std::move(report)} {
  if (request == nullptr) return;
  follow(*request);
  has_route_ = peer() != nullptr;
}

void Endpoint::follow(const cm::Connection& connection) {
  connection_ = &connection;
  known_state_ = connection.state;
  transport_.endpoints_[connection.local_id] = this;
}

const Port* Endpoint::peer() const {
  return terms_.destination ? transport_.subnet_->port_at(*terms_.destination) : nullptr;
}

std::uint32_t Endpoint::qkey() const {
  return terms_.space == cm::PortSpace::ipoib ? subnet::broadcast_qkey : rdma_cm_qkey;
}

void Endpoint::describe(rdma_ucm_query_route_resp& route) const {
  const Port& own = transport_.port_;
  route.node_guid = boost::endian::native_to_big(own.node_guid);
  route.port_num = verbs::first_port;
  route.num_paths = has_route_ ? 1 : 0;
  // The library takes both GIDs and the P_Key from here even before there is a path.
  route.ib_route[0] = path_record(own, peer() != nullptr ? *peer() : own);
  if (peer() == nullptr) std::ranges::fill(route.ib_route[0].dgid, 0);
}

bool Endpoint::find_route() { return has_route_ = peer() != nullptr; }

// Until it replies, the passive end is taken to match the request.
verbs::ConnectionSettings Endpoint::qp_settings() const {
  verbs::ConnectionSettings settings = connection_->qp_settings();
  if (connection_->state == cm::State::request_received) {
    settings.max_rd_atomic = connection_->peer.responder_resources;
    settings.max_dest_rd_atomic = connection_->peer.initiator_depth;
  }
  settings.timeout = terms_.ack_timeout.value_or(settings.timeout);
  settings.min_rnr_timer = 0;  // 655 ms, as in Linux
  return settings;
}

Result<verbs::QpAttributes> Endpoint::qp_attributes(QpState state) const {
  const bool datagram = terms_.qp_type == QpType::ud;
  if (datagram || connection_ == nullptr) {
    verbs::QpAttributes change =
        verbs::initial(datagram ? Service::ud : Service::rc, Access::none, qkey());
    change.state = state;
    return change;
  }
  if (connection_->state > cm::State::established) return Errno::einval;
  // An XRC QP ignores the attributes of the half that it lacks.
  const Service service = connection_->service == Service::uc ? Service::uc : Service::rc;
  const verbs::ConnectionSettings settings = qp_settings();
  if (state == QpState::init) {
    const bool serves_reads = settings.max_dest_rd_atomic != 0;
    return verbs::initial(
        service,
        Access::remote_write | only_if(serves_reads, Access::remote_read | Access::remote_atomic));
  }
  if (connection_->state == cm::State::request_sent) return Errno::einval;
  if (state == QpState::rtr) return ready_to_receive(service, settings, connection_->qp_peer());
  if (state == QpState::rts) return ready_to_send(service, settings);
  return Errno::einval;
}

Errno Endpoint::connect(const rdma_ucm_conn_param& parameters) {
  const std::optional<Service> service = active_service(terms_.qp_type);
  if (!service) return Errno::einval;
  const SocketAddress& from = terms_.source.value();
  const SocketAddress& to = terms_.destination.value();
  cm::Offer offer = offer_of(parameters);
  offer.timeout = ack_timeout;
  offer.path_mtu = path_mtu(transport_.port_, *peer());
  const auto request =
      manager_.request({peer()->attributes.lid, to.port, to.ip, terms_.space}, *service,
                       qpn_of(parameters), offer, {.port = from.port, .ip = from.ip});
  if (request) follow(**request);
  return request.error();
}

// As in Linux, a peer that could not be accepted is rejected.
Errno Endpoint::accept(const rdma_ucm_conn_param& parameters) {
  if (connection_ == nullptr) return Errno::einval;
  cm::Offer offer = offer_of(parameters);
  offer.qkey = qkey();
  const Errno outcome = parameters.valid != 0
                            ? manager_.reply(*connection_, qpn_of(parameters), offer)
                            : manager_.establish(*connection_);
  if (outcome != Errno::ok) std::ignore = reject({}, 0);
  return outcome;
}

Errno Endpoint::reject(ConstBytes private_data, std::uint8_t reason) {
  const auto why = reason == 0 ? cm::RejectReason::consumer : cm::RejectReason{reason};
  if (connection_ == nullptr ||
      (why != cm::RejectReason::consumer && why != cm::RejectReason::vendor_option))
    return Errno::einval;
  // The program needs no event to tell it of its own rejection.
  known_state_ = cm::State::rejected;
  const Errno outcome =
      manager_.reject(*connection_, {private_data.begin(), private_data.end()}, why);
  known_state_ = connection_->state;
  return outcome;
}

Errno Endpoint::assume_established() {
  return connection_ == nullptr ? Errno::einval : manager_.assume_established(*connection_);
}

// Both ends call this, so it is no error to come second.
Errno Endpoint::disconnect() {
  if (connection_ == nullptr) return Errno::einval;
  std::ignore = manager_.disconnect(*connection_);
  return Errno::ok;
}

Result<rdma_ucm_ud_param> Endpoint::join(const SocketAddress& group) {
  const Result<verbs::Path> path = transport_.subnet_->path_to_group(group, terms_.space);
  if (!path) return path.error();
  return rdma_ucm_ud_param{raw(verbs::multicast_qpn), qkey(), uverbs::to_ah_attr(*path)};
}

void Endpoint::close() {
  if (connection_ == nullptr) return;
  transport_.endpoints_.erase(connection_->local_id);
  manager_.release(*std::exchange(connection_, nullptr));
}

void Endpoint::on_change() {
  if (std::exchange(known_state_, connection_->state) == connection_->state) return;
  if (const std::optional<Event> event = event_of(*connection_)) report_(*event, {});
  if (known_state_ == cm::State::disconnected) report_({EventType::timewait_exit}, time_wait);
}

}  // namespace hcasim::hosting::ucma::ib
