#include "driver_shim/cm/messages.h"

#include <algorithm>
#include <bit>

#include "driver_shim/verbs/driver.h"

namespace hcasim::cm {
namespace {

constexpr std::uint8_t mad_version = 1;
constexpr std::uint8_t cm_class = 7;
constexpr std::uint8_t cm_version = 2;
constexpr std::uint8_t send_method = 3;

constexpr std::uint64_t ip_cm_tcp_prefix = 0x0106;
constexpr std::uint64_t link_local_prefix = 0xfe80'0000'0000'0000;
constexpr std::uint16_t default_pkey = 0xffff;
constexpr std::uint8_t transport_rc = 0;
constexpr std::uint8_t transport_uc = 1;

// Private data ends each message, so its room says where it starts.
void put_private_data(Bytes body, std::size_t room, const PrivateData& data) {
  std::ranges::copy(data, body.last(room).begin());
}

PrivateData private_data_of(const Mad& mad, std::size_t room) {
  const ConstBytes data = ConstBytes{mad.bytes}.last(room);
  return {data.begin(), data.end()};
}

Mad wrap(Attribute attribute, const Connection& connection, ConstBytes body = {}) {
  Mad mad;
  std::ranges::copy(body, mad.bytes.begin() + Mad::header_bytes);
  mad.set<Mad::base_version>(mad_version);
  mad.set<Mad::management_class>(cm_class);
  mad.set<Mad::class_version>(cm_version);
  mad.set<Mad::method>(send_method);
  mad.set<Mad::attribute>(attribute);
  mad.set<Mad::sender_id>(connection.local_id);
  mad.set<Mad::receiver_id>(connection.peer_id);
  return mad;
}

template <typename Body>
Body body_of(const Mad& mad) {
  return Body::from(ConstBytes{mad.bytes}.subspan(Mad::header_bytes));
}

void put_path(Req& req, const Connection& connection) {
  const verbs::Lid local = connection.local_address.lid;
  const verbs::Lid remote = connection.peer_address.lid;
  req.set<Req::pkey>(default_pkey);
  req.set<Req::path_mtu>(
      static_cast<std::uint8_t>(std::countr_zero(connection.local.path_mtu) - 7));
  req.set<Req::local_lid>(local);
  req.set<Req::remote_lid>(remote);
  req.set<Req::local_gid_prefix>(link_local_prefix);
  req.set<Req::local_guid>(verbs::guid_of(local));
  req.set<Req::remote_gid_prefix>(link_local_prefix);
  req.set<Req::remote_guid>(verbs::guid_of(remote));
  req.set<Req::subnet_local>(true);
  req.set<Req::ack_timeout>(connection.local.timeout);
}

void put_ip_header(Req& req, const Connection& connection) {
  req.set<Req::service_prefix>(ip_cm_tcp_prefix);
  req.set<Req::port>(connection.peer_address.port);
  req.set<Req::ip_version>(4);
  req.set<Req::source_port>(connection.local_address.port);
  req.set<Req::source_ip>(connection.local_address.ip);
  req.set<Req::destination_ip>(connection.peer_address.ip);
}

std::optional<RejectReason> fault_of(const Req& req) {
  const std::uint8_t mtu = req.get<Req::path_mtu>();
  if (req.get<Req::service_prefix>() != ip_cm_tcp_prefix) return RejectReason::invalid_service_id;
  if (req.get<Req::transport>() > transport_uc) return RejectReason::invalid_transport_type;
  if (mtu < 1 || mtu > 5) return RejectReason::invalid_mtu;
  return std::nullopt;
}

}  // namespace

bool Mad::is_cm_message() const {
  return get<base_version>() == mad_version && get<management_class>() == cm_class &&
         get<class_version>() == cm_version && get<method>() == send_method;
}

Mad encode_req(const Connection& connection, const Patience& patience) {
  const Offer& offer = connection.local;
  Req req;
  req.set<Req::ca_guid>(verbs::guid_of(connection.local_address.lid));
  req.set<Req::qpn>(connection.local_qpn);
  req.set<Req::transport>(connection.service == verbs::Service::uc ? transport_uc : transport_rc);
  req.set<Req::responder_resources>(offer.responder_resources);
  req.set<Req::initiator_depth>(offer.initiator_depth);
  req.set<Req::starting_psn>(offer.starting_psn.value_or(0));
  req.set<Req::retry_count>(offer.retry_count);
  req.set<Req::rnr_retry>(offer.rnr_retry);
  req.set<Req::remote_response_timeout>(patience.response_timeout);
  req.set<Req::local_response_timeout>(patience.response_timeout);
  req.set<Req::max_cm_retries>(patience.max_retries);
  put_path(req, connection);
  put_ip_header(req, connection);
  put_private_data(req.bytes, request_data_bytes, offer.private_data);
  return wrap(Attribute::req, connection, req.bytes);
}

Mad encode_rep(const Connection& connection) {
  const Offer& offer = connection.local;
  Rep rep;
  rep.set<Rep::qpn>(connection.local_qpn);
  rep.set<Rep::starting_psn>(offer.starting_psn.value_or(0));
  rep.set<Rep::responder_resources>(offer.responder_resources);
  rep.set<Rep::initiator_depth>(offer.initiator_depth);
  rep.set<Rep::rnr_retry>(offer.rnr_retry);
  rep.set<Rep::ca_guid>(verbs::guid_of(connection.local_address.lid));
  put_private_data(rep.bytes, reply_data_bytes, offer.private_data);
  return wrap(Attribute::rep, connection, rep.bytes);
}

Mad encode_rtu(const Connection& connection) { return wrap(Attribute::rtu, connection); }

Mad encode_rej(const Connection& connection, Rejected rejected, RejectReason reason,
               const PrivateData& private_data) {
  Rej rej;
  rej.set<Rej::rejected>(rejected);
  rej.set<Rej::reason>(reason);
  put_private_data(rej.bytes, reject_data_bytes, private_data);
  return wrap(Attribute::rej, connection, rej.bytes);
}

Mad encode_dreq(const Connection& connection) {
  Dreq dreq;
  dreq.set<Dreq::remote_qpn>(connection.peer_qpn);
  return wrap(Attribute::dreq, connection, dreq.bytes);
}

Mad encode_drep(const Connection& connection) { return wrap(Attribute::drep, connection); }

Patience decode_req(const Mad& mad, Connection& connection) {
  const auto req = body_of<Req>(mad);
  connection.reject_reason = fault_of(req);
  connection.service =
      req.get<Req::transport>() == transport_uc ? verbs::Service::uc : verbs::Service::rc;
  connection.local_address.port = req.get<Req::port>();
  connection.local_address.ip = req.get<Req::destination_ip>();
  connection.peer_address.port = req.get<Req::source_port>();
  connection.peer_address.ip = req.get<Req::source_ip>();
  connection.peer_id = mad.get<Mad::sender_id>();
  connection.peer_qpn = req.get<Req::qpn>();
  connection.peer = {.private_data = private_data_of(mad, request_data_bytes),
                     .responder_resources = req.get<Req::responder_resources>(),
                     .initiator_depth = req.get<Req::initiator_depth>(),
                     .rnr_retry = req.get<Req::rnr_retry>(),
                     .starting_psn = req.get<Req::starting_psn>(),
                     .retry_count = req.get<Req::retry_count>(),
                     .timeout = req.get<Req::ack_timeout>(),
                     .path_mtu = 128U << req.get<Req::path_mtu>()};
  return {req.get<Req::local_response_timeout>(), req.get<Req::max_cm_retries>()};
}

void decode_rep(const Mad& mad, Connection& connection) {
  const auto rep = body_of<Rep>(mad);
  connection.peer_id = mad.get<Mad::sender_id>();
  connection.peer_qpn = rep.get<Rep::qpn>();
  connection.peer = {.private_data = private_data_of(mad, reply_data_bytes),
                     .responder_resources = rep.get<Rep::responder_resources>(),
                     .initiator_depth = rep.get<Rep::initiator_depth>(),
                     .rnr_retry = rep.get<Rep::rnr_retry>(),
                     .starting_psn = rep.get<Rep::starting_psn>()};
}

void decode_rej(const Mad& mad, Connection& connection) {
  connection.reject_reason = body_of<Rej>(mad).get<Rej::reason>();
  connection.peer.private_data = private_data_of(mad, reject_data_bytes);
}

}  // namespace hcasim::cm
