#include "driver_shim/verbs/qp_attributes.h"

#include <array>
#include <bit>

namespace hcasim::verbs {
namespace {

// A set of QpAttributes' fields.
using Fields = unsigned;
constexpr Fields access = 1U << 0;
constexpr Fields qkey = 1U << 1;
constexpr Fields path = 1U << 2;
constexpr Fields path_mtu = 1U << 3;
constexpr Fields dest_qpn = 1U << 4;
constexpr Fields rq_psn = 1U << 5;
constexpr Fields max_dest_rd_atomic = 1U << 6;
constexpr Fields min_rnr_timer = 1U << 7;
constexpr Fields sq_psn = 1U << 8;
constexpr Fields max_rd_atomic = 1U << 9;
constexpr Fields timeout = 1U << 10;
constexpr Fields retry_count = 1U << 11;
constexpr Fields rnr_retry = 1U << 12;

constexpr Fields peer_fields = path | path_mtu | dest_qpn | rq_psn;
constexpr Fields responder_fields = max_dest_rd_atomic | min_rnr_timer;
constexpr Fields requester_fields = max_rd_atomic | timeout | retry_count | rnr_retry;

Fields fields_of(const QpAttributes& a) {
  return (a.access ? access : 0) | (a.qkey ? qkey : 0) | (a.path ? path : 0) |
         (a.path_mtu ? path_mtu : 0) | (a.dest_qpn ? dest_qpn : 0) | (a.rq_psn ? rq_psn : 0) |
         (a.max_dest_rd_atomic ? max_dest_rd_atomic : 0) | (a.min_rnr_timer ? min_rnr_timer : 0) |
         (a.sq_psn ? sq_psn : 0) | (a.max_rd_atomic ? max_rd_atomic : 0) |
         (a.timeout ? timeout : 0) | (a.retry_count ? retry_count : 0) |
         (a.rnr_retry ? rnr_retry : 0);
}

// The fields that mean anything to a service.
Fields fields_of(Service service) {
  switch (service) {
    case Service::rc:
    case Service::xrc: return ~qkey;
    case Service::uc: return access | peer_fields | sq_psn;
    case Service::ud: return qkey | sq_psn;
  }
  return 0;
}

struct Transition {
  QpState from;
  QpState to;
  Fields required;
  Fields optional;
};

// Any state may also go to RESET, and any but RESET to ERR, with no field.
constexpr auto transitions = std::to_array<Transition>({
    {QpState::reset, QpState::init, access | qkey, 0},
    {QpState::init, QpState::init, 0, access | qkey},
    {QpState::init, QpState::rtr, peer_fields | responder_fields, access | qkey},
    {QpState::rtr, QpState::rts, sq_psn | requester_fields, access | qkey | min_rnr_timer},
    {QpState::rts, QpState::rts, 0, access | qkey | min_rnr_timer},
    {QpState::rts, QpState::sqd, 0, 0},
    {QpState::sqd, QpState::rts, 0, access | qkey | min_rnr_timer},
    {QpState::sqd, QpState::sqd, 0, access | qkey | path | responder_fields | requester_fields},
    {QpState::sq_error, QpState::rts, 0, access | qkey},
});

bool is_in_range(const QpAttributes& a) {
  const std::uint32_t mtu = a.path_mtu.value_or(256);
  return std::has_single_bit(mtu) && mtu >= 256 && mtu <= 4096 &&
         a.path.value_or(Path{}).service_level < 16 && raw(a.dest_qpn.value_or(Qpn{})) < 1U << 24 &&
         a.rq_psn.value_or(0) <= max_psn && a.sq_psn.value_or(0) <= max_psn &&
         a.min_rnr_timer.value_or(0) < 32 && a.timeout.value_or(0) < 32 &&
         a.retry_count.value_or(0) < 8 && a.rnr_retry.value_or(0) < 8;
}

}  // namespace

bool is_valid_change(Service service, QpState from, const QpAttributes& change) {
  const QpState to = change.state.value_or(from);
  const Fields given = fields_of(change);
  if (to == QpState::reset) return given == 0;
  if (to == QpState::error) return given == 0 && from != QpState::reset;
  for (const Transition& transition : transitions) {
    if (transition.from != from || transition.to != to) continue;
    const Fields required = transition.required & fields_of(service);
    const Fields allowed = required | (transition.optional & fields_of(service));
    return (given & required) == required && (given & ~allowed) == 0 && is_in_range(change);
  }
  return false;
}

QpAttributes initial(Service service, Access rights, std::uint32_t queue_key) {
  QpAttributes change{.state = QpState::init, .pkey_index = 0, .port = first_port};
  if (service == Service::ud) {
    change.qkey = queue_key;
  } else {
    change.access = rights;
  }
  return change;
}

QpAttributes ready_to_receive(Service service, const ConnectionSettings& own, const Peer& peer) {
  QpAttributes change{.state = QpState::rtr};
  if (service == Service::ud) return change;
  change.path = Path{.dlid = peer.lid};
  change.path_mtu = own.path_mtu;
  change.dest_qpn = peer.qpn;
  change.rq_psn = peer.starting_psn;
  if (service == Service::uc) return change;
  change.max_dest_rd_atomic = own.max_dest_rd_atomic;
  change.min_rnr_timer = own.min_rnr_timer;
  return change;
}

QpAttributes ready_to_send(Service service, const ConnectionSettings& own) {
  QpAttributes change{.state = QpState::rts, .sq_psn = own.starting_psn};
  if (service != Service::rc) return change;
  change.max_rd_atomic = own.max_rd_atomic;
  change.timeout = own.timeout;
  change.retry_count = own.retry_count;
  change.rnr_retry = own.rnr_retry;
  return change;
}

}  // namespace hcasim::verbs
