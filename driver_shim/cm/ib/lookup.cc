#include "driver_shim/cm/ib/lookup.h"

namespace hcasim::cm {

LookupStatus lookup_status(std::optional<RejectReason> reason) {
  if (!reason) return LookupStatus::found;
  return reason == RejectReason::invalid_service_id ? LookupStatus::unsupported
                                                    : LookupStatus::rejected;
}

Mad encode_sidr_req(const Connection& connection) {
  SidrReq req;
  req.set<SidrReq::request_id>(connection.local_id);
  req.set<SidrReq::pkey>(verbs::default_pkey);
  req.set<SidrReq::service>(service_id(connection.peer_address));
  Mad mad = Mad::with(Attribute::sidr_req, req.bytes);
  mad.set_ip_header(lookup_request_data_bytes, connection);
  mad.set_private_data(lookup_request_data_bytes, connection.local.private_data);
  return mad;
}

Mad encode_sidr_rep(const Connection& connection, const PrivateData& private_data) {
  SidrRep rep;
  rep.set<SidrRep::request_id>(connection.peer_id);
  rep.set<SidrRep::status>(lookup_status(connection.reject_reason));
  rep.set<SidrRep::qpn>(connection.local_qpn);
  rep.set<SidrRep::service>(service_id(connection.local_address));
  rep.set<SidrRep::qkey>(connection.local.qkey);
  Mad mad = Mad::with(Attribute::sidr_rep, rep.bytes);
  mad.set_private_data(lookup_reply_data_bytes, private_data);
  return mad;
}

void decode_sidr_req(const Mad& mad, Connection& connection) {
  const auto req = mad.body<SidrReq>();
  connection.service = verbs::Service::ud;
  connection.peer_id = req.get<SidrReq::request_id>();
  if (!read_service_id(req.get<SidrReq::service>(), connection.local_address)) {
    connection.reject_reason = RejectReason::invalid_service_id;
  }
  mad.read_ip_header(lookup_request_data_bytes, connection);
  connection.peer.private_data = mad.private_data(lookup_request_data_bytes);
}

void decode_sidr_rep(const Mad& mad, Connection& connection) {
  const auto rep = mad.body<SidrRep>();
  connection.peer_qpn = rep.get<SidrRep::qpn>();
  connection.peer.qkey = rep.get<SidrRep::qkey>();
  connection.peer.private_data = mad.private_data(lookup_reply_data_bytes);
  const LookupStatus status = rep.get<SidrRep::status>();
  if (status == LookupStatus::found) return;
  connection.reject_reason = status == LookupStatus::unsupported ? RejectReason::invalid_service_id
                                                                 : RejectReason::consumer;
}

}  // namespace hcasim::cm
