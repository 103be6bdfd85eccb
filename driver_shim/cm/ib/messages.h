#pragma once

#include <cstdint>

#include "driver_shim/cm/ib/mad.h"

// The messages that make and end a connection, from chapter 12 of the InfiniBand specification.
namespace hcasim::cm {

struct Req : sim::Layout<Req, body_bytes> {
  using service = Quad<std::uint64_t, 8>;
  using ca_guid = Quad<std::uint64_t, 16>;
  using qpn = Bits<verbs::Qpn, 32, 31, 8>;
  using responder_resources = Byte<std::uint8_t, 35>;
  using initiator_depth = Byte<std::uint8_t, 39>;
  using remote_response_timeout = Byte<std::uint8_t, 43, 7, 3>;
  using transport = Byte<std::uint8_t, 43, 2, 1>;
  using flow_control = Byte<bool, 43, 0, 0>;
  using starting_psn = Bits<std::uint32_t, 44, 31, 8>;
  using local_response_timeout = Byte<std::uint8_t, 47, 7, 3>;
  using retry_count = Byte<std::uint8_t, 47, 2, 0>;
  using pkey = Half<std::uint16_t, 48>;
  using path_mtu = Byte<std::uint8_t, 50, 7, 4>;
  using rnr_retry = Byte<std::uint8_t, 50, 2, 0>;
  using max_cm_retries = Byte<std::uint8_t, 51, 7, 4>;
  using srq = Byte<bool, 51, 3, 3>;
  using extended_transport = Byte<std::uint8_t, 51, 2, 0>;
  using local_lid = Half<verbs::Lid, 52>;
  using remote_lid = Half<verbs::Lid, 54>;
  using local_gid_prefix = Quad<std::uint64_t, 56>;
  using local_guid = Quad<std::uint64_t, 64>;
  using remote_gid_prefix = Quad<std::uint64_t, 72>;
  using remote_guid = Quad<std::uint64_t, 80>;
  using subnet_local = Byte<bool, 94, 3, 3>;
  using ack_timeout = Byte<std::uint8_t, 95, 7, 3>;
};

struct Rep : sim::Layout<Rep, body_bytes> {
  using qpn = Bits<verbs::Qpn, 12, 31, 8>;
  using xrc_qpn = Bits<verbs::Qpn, 16, 31, 8>;  // the field of RD's EE context
  using starting_psn = Bits<std::uint32_t, 20, 31, 8>;
  using responder_resources = Byte<std::uint8_t, 24>;
  using initiator_depth = Byte<std::uint8_t, 25>;
  using flow_control = Byte<bool, 26, 0, 0>;
  using rnr_retry = Byte<std::uint8_t, 27, 7, 5>;
  using srq = Byte<bool, 27, 4, 4>;
  using ca_guid = Quad<std::uint64_t, 28>;
};

enum class Rejected : std::uint8_t { request, reply, other };

struct Rej : sim::Layout<Rej, body_bytes> {
  using rejected = Byte<Rejected, 8, 7, 6>;
  using reason = Half<RejectReason, 10>;
};

struct Dreq : sim::Layout<Dreq, body_bytes> {
  using remote_qpn = Bits<verbs::Qpn, 8, 31, 8>;
};

// How long to wait for an answer, and how often to ask again.
struct Patience {
  std::uint8_t response_timeout = 0;
  std::uint8_t max_retries = 0;

  Time interval() const { return std::chrono::nanoseconds{4096LL << response_timeout}; }
};

Mad encode_req(const Connection& connection, const Patience& patience);
Mad encode_rep(const Connection& connection);
Mad encode_rtu(const Connection& connection);
Mad encode_rej(const Connection& connection, Rejected rejected, RejectReason reason,
               const PrivateData& private_data);
Mad encode_dreq(const Connection& connection);
Mad encode_drep(const Connection& connection);

// Each fills in what the message tells of the peer. A REQ that cannot be served sets the reason
// for rejecting it.
Patience decode_req(const Mad& mad, Connection& connection);
void decode_rep(const Mad& mad, Connection& connection);
void decode_rej(const Mad& mad, Connection& connection);

}  // namespace hcasim::cm
