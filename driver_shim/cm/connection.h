#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "driver_shim/cm/address.h"
#include "driver_shim/verbs/qp_attributes.h"
#include "sim/time.h"

namespace hcasim::cm {

using PrivateData = std::vector<std::uint8_t>;

// Room for a program's private data on InfiniBand, after the CM's own header in a request.
inline constexpr std::size_t request_data_bytes = 56;
inline constexpr std::size_t reply_data_bytes = 196;
inline constexpr std::size_t reject_data_bytes = 148;
inline constexpr std::size_t lookup_request_data_bytes = 180;
inline constexpr std::size_t lookup_reply_data_bytes = 136;  // whether it accepts or rejects

// What one end says of itself in its request or reply. iWARP has only the first three.
struct Offer {
  // On InfiniBand it arrives padded with zeros: the messages do not carry its length.
  PrivateData private_data;
  std::uint8_t responder_resources = 16;  // reads and atomics that this end serves at once
  std::uint8_t initiator_depth = 16;      // and that it issues at once
  std::uint8_t rnr_retry = 7;             // for the other end's QP to use
  // Of the other end's requests, as in Linux. By default it is drawn from the seed.
  std::optional<std::uint32_t> starting_psn;

  // These three count only in a request, and hold for both ends.
  std::uint8_t retry_count = 7;
  std::uint8_t timeout = 14;
  std::uint32_t path_mtu = 2048;

  std::uint8_t min_rnr_timer = 12;  // for this end's QP; it is not sent
  bool flow_control = false;
  bool has_srq = false;
  std::uint32_t qkey = 0;  // in the reply to a lookup
};

// True if the private data fits in `room`, and each value in its field.
bool is_valid(const Offer& offer, std::size_t room);

enum class RejectReason : std::uint16_t {
  timeout = 4,
  invalid_comm_id = 6,
  invalid_service_id = 8,  // nobody listens on the port, or TCP was reset
  invalid_transport_type = 9,
  invalid_mtu = 26,
  consumer = 28,
  vendor_option = 35,
};

enum class State {
  request_sent,
  request_received,  // to be accepted or rejected
  reply_sent,
  reply_received,  // to be established or rejected
  established,
  disconnecting,
  // The last three are final.
  disconnected,
  rejected,
  unreachable,
};

constexpr bool is_connecting(State state) { return state < State::established; }

// What is known of a connection. Only its Manager changes it. For UD it is only a lookup of the
// peer's QP, which the reply establishes and nothing disconnects.
struct Connection {
  State state = State::request_sent;
  bool active = false;  // this end sent the request
  verbs::Service service = verbs::Service::rc;
  Address local_address;
  Address peer_address;
  verbs::Qpn local_qpn{};
  verbs::Qpn peer_qpn{};
  Offer local;
  // As the peer sent it: its initiator depth is what this end's responder resources must meet.
  // After a REJ, the private data is the REJ's.
  Offer peer;
  std::optional<RejectReason> reject_reason;
  std::uint32_t local_id = 0;
  std::uint32_t peer_id = 0;

  // For a program that moves its own QP, once both offers are known.
  verbs::ConnectionSettings qp_settings() const;
  verbs::Peer qp_peer() const;
};

enum class Admission {
  take,
  refuse,  // as if nobody were listening
  ignore   // as if the request were lost, so that the peer asks again
};
// Judges a request as it arrives. It must not block, nor call the manager.
using Admit = std::function<Admission(const Connection&)>;

}  // namespace hcasim::cm
