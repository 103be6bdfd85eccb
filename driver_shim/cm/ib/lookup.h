#pragma once

#include "driver_shim/cm/ib/mad.h"

// Service ID resolution (SIDR), by which a UD QP learns the QP and Q_Key behind a port. One
// request and one reply make the whole exchange, and both begin with the requester's ID.
namespace hcasim::cm {

enum class LookupStatus : std::uint8_t { found, unsupported, rejected };

struct SidrReq : sim::Layout<SidrReq, body_bytes> {
  using request_id = Bits<std::uint32_t, 0>;
  using pkey = Half<std::uint16_t, 4>;
  using service = Quad<std::uint64_t, 8>;
};

struct SidrRep : sim::Layout<SidrRep, body_bytes> {
  using request_id = Bits<std::uint32_t, 0>;
  using status = Byte<LookupStatus, 4>;
  using qpn = Bits<verbs::Qpn, 8, 31, 8>;
  using service = Quad<std::uint64_t, 12>;
  using qkey = Bits<std::uint32_t, 20>;
};

// What a reply says for a connection's reject_reason.
LookupStatus lookup_status(std::optional<RejectReason> reason);

Mad encode_sidr_req(const Connection& connection);
Mad encode_sidr_rep(const Connection& connection, const PrivateData& private_data);

// Each fills in what the message tells of the peer, and any reason for rejecting.
void decode_sidr_req(const Mad& mad, Connection& connection);
void decode_sidr_rep(const Mad& mad, Connection& connection);

}  // namespace hcasim::cm
