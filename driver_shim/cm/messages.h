#pragma once

#include <cstdint>

#include "driver_shim/cm/connection.h"
#include "sim/layout.h"

// The CM's messages, from chapter 12 of the InfiniBand specification, and the header that its
// annex on RDMA IP CM puts in a request's private data.
namespace hcasim::cm {

enum class Attribute : std::uint16_t {
  req = 0x10,
  rej = 0x12,
  rep = 0x13,
  rtu = 0x14,
  dreq = 0x15,
  drep = 0x16,
};

// A management datagram. Every CM message begins with its sender's communication ID, and all but
// a REQ go on with the receiver's.
struct Mad : sim::Layout<Mad, 256> {
  static constexpr std::size_t header_bytes = 24;
  using base_version = Byte<std::uint8_t, 0>;
  using management_class = Byte<std::uint8_t, 1>;
  using class_version = Byte<std::uint8_t, 2>;
  using method = Byte<std::uint8_t, 3>;
  using transaction = Quad<std::uint64_t, 8>;
  using attribute = Half<Attribute, 16>;
  using sender_id = Bits<std::uint32_t, header_bytes>;
  using receiver_id = Bits<std::uint32_t, header_bytes + 4>;

  bool is_cm_message() const;
};

// The offsets below count from the end of the MAD's header, as the specification's do.
inline constexpr std::size_t body_bytes = Mad::size - Mad::header_bytes;

struct Req : sim::Layout<Req, body_bytes> {
  using service_prefix = Quad<std::uint64_t, 8, 63, 16>;
  using port = Half<Port, 14>;
  using ca_guid = Quad<std::uint64_t, 16>;
  using qpn = Bits<verbs::Qpn, 32, 31, 8>;
  using responder_resources = Byte<std::uint8_t, 35>;
  using initiator_depth = Byte<std::uint8_t, 39>;
  using remote_response_timeout = Byte<std::uint8_t, 43, 7, 3>;
  using transport = Byte<std::uint8_t, 43, 2, 1>;
  using starting_psn = Bits<std::uint32_t, 44, 31, 8>;
  using local_response_timeout = Byte<std::uint8_t, 47, 7, 3>;
  using retry_count = Byte<std::uint8_t, 47, 2, 0>;
  using pkey = Half<std::uint16_t, 48>;
  using path_mtu = Byte<std::uint8_t, 50, 7, 4>;
  using rnr_retry = Byte<std::uint8_t, 50, 2, 0>;
  using max_cm_retries = Byte<std::uint8_t, 51, 7, 4>;
  using local_lid = Half<verbs::Lid, 52>;
  using remote_lid = Half<verbs::Lid, 54>;
  using local_gid_prefix = Quad<std::uint64_t, 56>;
  using local_guid = Quad<std::uint64_t, 64>;
  using remote_gid_prefix = Quad<std::uint64_t, 72>;
  using remote_guid = Quad<std::uint64_t, 80>;
  using subnet_local = Byte<bool, 94, 3, 3>;
  using ack_timeout = Byte<std::uint8_t, 95, 7, 3>;

  using ip_version = Byte<std::uint8_t, 141, 7, 4>;
  using source_port = Half<Port, 142>;
  using source_ip = Bits<std::uint32_t, 156>;
  using destination_ip = Bits<std::uint32_t, 172>;
};

struct Rep : sim::Layout<Rep, body_bytes> {
  using qpn = Bits<verbs::Qpn, 12, 31, 8>;
  using starting_psn = Bits<std::uint32_t, 20, 31, 8>;
  using responder_resources = Byte<std::uint8_t, 24>;
  using initiator_depth = Byte<std::uint8_t, 25>;
  using rnr_retry = Byte<std::uint8_t, 27, 7, 5>;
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

// The transaction ID is left for the sender to set.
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
