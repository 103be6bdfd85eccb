#include "driver_shim/cm/ib/messages.h"

#include <bit>

#include "driver_shim/verbs/driver.h"

namespace hcasim::cm {
namespace {

constexpr std::uint8_t transport_rc = 0;
constexpr std::uint8_t transport_uc = 1;
constexpr std::uint8_t transport_extended = 3;
constexpr std::uint8_t extended_xrc = 1;

Mad wrap(Attribute attribute, const Connection& connection, ConstBytes body = {}) {
  Mad mad = Mad::with(attribute, body);
  mad.set<Mad::sender_id>(connection.local_id);
  mad.set<Mad::receiver_id>(connection.peer_id);
  return mad;
}

void put_path(Req& req, const Connection& connection) {
  const verbs::Lid local = connection.local_address.lid;
  const verbs::Lid remote = connection.peer_address.lid;
  req.set<Req::pkey>(verbs::default_pkey);
  req.set<Req::path_mtu>(
      static_cast<std::uint8_t>(std::countr_zero(connection.local.path_mtu) - 7));
  req.set<Req::local_lid>(local);
  req.set<Req::remote_lid>(remote);
  req.set<Req::local_gid_prefix>(verbs::default_subnet_prefix);
  req.set<Req::local_guid>(verbs::guid_of(local));
  req.set<Req::remote_gid_prefix>(verbs::default_subnet_prefix);
  req.set<Req::remote_guid>(verbs::guid_of(remote));
  req.set<Req::subnet_local>(true);
  req.set<Req::ack_timeout>(connection.local.timeout);
}

void put_service(Req& req, verbs::Service service) {
  if (service == verbs::Service::xrc) {
    req.set<Req::transport>(transport_extended);
    req.set<Req::extended_transport>(extended_xrc);
  } else {
    req.set<Req::transport>(service == verbs::Service::uc ? transport_uc : transport_rc);
  }
}

std::optional<verbs::Service> service_of(const Req& req) {
  const std::uint8_t transport = req.get<Req::transport>();
  if (transport == transport_rc) return verbs::Service::rc;
  if (transport == transport_uc) return verbs::Service::uc;
  if (transport == transport_extended && req.get<Req::extended_transport>() == extended_xrc)
    return verbs::Service::xrc;
  return std::nullopt;
}

std::optional<RejectReason> fault_of(const Req& req) {
  const std::uint8_t mtu = req.get<Req::path_mtu>();
  if (!service_of(req)) return RejectReason::invalid_transport_type;
  if (mtu < 1 || mtu > 5) return RejectReason::invalid_mtu;
  return std::nullopt;
}

}  // namespace

Mad encode_req(const Connection& connection, const Patience& patience) {
  const Offer& offer = connection.local;
  Req req;
  req.set<Req::service>(service_id(connection.peer_address));
  req.set<Req::ca_guid>(verbs::guid_of(connection.local_address.lid));
  req.set<Req::qpn>(connection.local_qpn);
  put_service(req, connection.service);
  req.set<Req::responder_resources>(offer.responder_resources);
  req.set<Req::initiator_depth>(offer.initiator_depth);
  req.set<Req::starting_psn>(offer.starting_psn.value_or(0));
  req.set<Req::retry_count>(offer.retry_count);
  req.set<Req::rnr_retry>(offer.rnr_retry);
  req.set<Req::flow_control>(offer.flow_control);
  req.set<Req::srq>(offer.has_srq);
  req.set<Req::remote_response_timeout>(patience.response_timeout);
  req.set<Req::local_response_timeout>(patience.response_timeout);
  req.set<Req::max_cm_retries>(patience.max_retries);
  put_path(req, connection);
  Mad mad = wrap(Attribute::req, connection, req.bytes);
  mad.set_ip_header(request_data_bytes, connection);
  mad.set_private_data(request_data_bytes, offer.private_data);
  return mad;
}

Mad encode_rep(const Connection& connection) {
  const Offer& offer = connection.local;
  Rep rep;
  if (connection.service == verbs::Service::xrc) {
    rep.set<Rep::xrc_qpn>(connection.local_qpn);
  } else {
    rep.set<Rep::qpn>(connection.local_qpn);
  }
  rep.set<Rep::starting_psn>(offer.starting_psn.value_or(0));
  rep.set<Rep::responder_resources>(offer.responder_resources);
  rep.set<Rep::initiator_depth>(offer.initiator_depth);
  rep.set<Rep::rnr_retry>(offer.rnr_retry);
  rep.set<Rep::flow_control>(offer.flow_control);
  rep.set<Rep::srq>(offer.has_srq);
  rep.set<Rep::ca_guid>(verbs::guid_of(connection.local_address.lid));
  Mad mad = wrap(Attribute::rep, connection, rep.bytes);
  mad.set_private_data(reply_data_bytes, offer.private_data);
  return mad;
}

Mad encode_rtu(const Connection& connection) { return wrap(Attribute::rtu, connection); }

Mad encode_rej(const Connection& connection, Rejected rejected, RejectReason reason,
               const PrivateData& private_data) {
  Rej rej;
  rej.set<Rej::rejected>(rejected);
  rej.set<Rej::reason>(reason);
  Mad mad = wrap(Attribute::rej, connection, rej.bytes);
  mad.set_private_data(reject_data_bytes, private_data);
  return mad;
}

Mad encode_dreq(const Connection& connection) {
  Dreq dreq;
  dreq.set<Dreq::remote_qpn>(connection.peer_qpn);
  return wrap(Attribute::dreq, connection, dreq.bytes);
}

Mad encode_drep(const Connection& connection) { return wrap(Attribute::drep, connection); }

Patience decode_req(const Mad& mad, Connection& connection) {
  const auto req = mad.body<Req>();
  connection.reject_reason = fault_of(req);
  connection.service = service_of(req).value_or(verbs::Service::rc);
  if (!read_service_id(req.get<Req::service>(), connection.local_address)) {
    connection.reject_reason = RejectReason::invalid_service_id;
  }
  mad.read_ip_header(request_data_bytes, connection);
  connection.peer_id = mad.get<Mad::sender_id>();
  connection.peer_qpn = req.get<Req::qpn>();
  connection.peer = {.private_data = mad.private_data(request_data_bytes),
                     .responder_resources = req.get<Req::responder_resources>(),
                     .initiator_depth = req.get<Req::initiator_depth>(),
                     .rnr_retry = req.get<Req::rnr_retry>(),
                     .starting_psn = req.get<Req::starting_psn>(),
                     .retry_count = req.get<Req::retry_count>(),
                     .timeout = req.get<Req::ack_timeout>(),
                     .path_mtu = 128U << req.get<Req::path_mtu>(),
                     .flow_control = req.get<Req::flow_control>(),
                     .has_srq = req.get<Req::srq>()};
  return {req.get<Req::local_response_timeout>(), req.get<Req::max_cm_retries>()};
}

void decode_rep(const Mad& mad, Connection& connection) {
  const auto rep = mad.body<Rep>();
  connection.peer_id = mad.get<Mad::sender_id>();
  connection.peer_qpn =
      connection.service == verbs::Service::xrc ? rep.get<Rep::xrc_qpn>() : rep.get<Rep::qpn>();
  connection.peer = {.private_data = mad.private_data(reply_data_bytes),
                     .responder_resources = rep.get<Rep::responder_resources>(),
                     .initiator_depth = rep.get<Rep::initiator_depth>(),
                     .rnr_retry = rep.get<Rep::rnr_retry>(),
                     .starting_psn = rep.get<Rep::starting_psn>(),
                     .flow_control = rep.get<Rep::flow_control>(),
                     .has_srq = rep.get<Rep::srq>()};
}

void decode_rej(const Mad& mad, Connection& connection) {
  connection.reject_reason = mad.body<Rej>().get<Rej::reason>();
  connection.peer.private_data = mad.private_data(reject_data_bytes);
}

}  // namespace hcasim::cm
