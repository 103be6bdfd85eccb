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
constexpr Fields pkey_index = 1U << 13;
constexpr Fields port = 1U << 14;
constexpr Fields current_state = 1U << 15;
constexpr Fields notify_drained = 1U << 16;
constexpr Fields alternate_path = 1U << 17;
constexpr Fields migration_state = 1U << 18;

constexpr Fields peer_fields = path | path_mtu | dest_qpn | rq_psn;
constexpr Fields responder_fields = max_dest_rd_atomic | min_rnr_timer;
constexpr Fields requester_fields = max_rd_atomic | timeout | retry_count | rnr_retry;
constexpr Fields migration_fields = alternate_path | migration_state;
constexpr Fields common_fields = sq_psn | pkey_index | port | current_state | notify_drained;
constexpr Fields running_fields = current_state | access | qkey | min_rnr_timer | migration_fields;

Fields fields_of(const QpAttributes& a) {
  return (a.access ? access : 0) | (a.qkey ? qkey : 0) | (a.path ? path : 0) |
         (a.path_mtu ? path_mtu : 0) | (a.dest_qpn ? dest_qpn : 0) | (a.rq_psn ? rq_psn : 0) |
         (a.max_dest_rd_atomic ? max_dest_rd_atomic : 0) | (a.min_rnr_timer ? min_rnr_timer : 0) |
         (a.sq_psn ? sq_psn : 0) | (a.max_rd_atomic ? max_rd_atomic : 0) |
         (a.timeout ? timeout : 0) | (a.retry_count ? retry_count : 0) |
         (a.rnr_retry ? rnr_retry : 0) | (a.pkey_index ? pkey_index : 0) | (a.port ? port : 0) |
         (a.current_state ? current_state : 0) | (a.notify_drained ? notify_drained : 0) |
         (a.alternate_path ? alternate_path : 0) | (a.migration_state ? migration_state : 0);
}

// The fields that a type of QP takes.
Fields fields_of(QpType type) {
  if (type == QpType::ud) return common_fields | qkey;
  if (type == QpType::uc) return common_fields | access | peer_fields | migration_fields;
  return ~qkey;
}

// Each end of XRC is half an RC QP. It takes the other half's fields, and needs none of them.
Fields ignored_by(QpType type) {
  if (type == QpType::xrc_send) return responder_fields;
  return type == QpType::xrc_receive ? requester_fields & ~timeout : 0;
}

struct Transition {
  QpState from;
  QpState to;
  Fields required;
  Fields optional;
};

// Any state may also go to RESET, and any but RESET to ERR, with no field.
constexpr auto transitions = std::to_array<Transition>({
    {QpState::reset, QpState::init, pkey_index | port | access | qkey, 0},
    {QpState::init, QpState::init, 0, pkey_index | port | access | qkey},
    {QpState::init, QpState::rtr, peer_fields | responder_fields,
     pkey_index | access | qkey | alternate_path},
    {QpState::rtr, QpState::rts, sq_psn | requester_fields, running_fields},
    {QpState::rts, QpState::rts, 0, running_fields},
    {QpState::rts, QpState::sqd, 0, notify_drained},
    {QpState::sqd, QpState::rts, 0, running_fields},
    {QpState::sqd, QpState::sqd, 0,
     pkey_index | port | access | qkey | path | responder_fields | requester_fields |
         migration_fields},
    {QpState::sq_error, QpState::rts, 0, current_state | access | qkey},
});

bool is_in_range(const QpAttributes& a) {
  const std::uint32_t mtu = a.path_mtu.value_or(256);
  return std::has_single_bit(mtu) && mtu >= 256 && mtu <= 4096 &&
         raw(a.dest_qpn.value_or(Qpn{})) < 1U << 24 && a.min_rnr_timer.value_or(0) < 32 &&
         a.timeout.value_or(0) < 32 && a.alternate_path.value_or(AlternatePath{}).timeout < 32 &&
         a.retry_count.value_or(0) < 8 && a.rnr_retry.value_or(0) < 8;
}

}  // namespace

bool is_valid_change(QpType type, QpState from, const QpAttributes& change) {
  const QpState to = change.state.value_or(from);
  const Fields given = fields_of(change) & ~ignored_by(type);
  if (to == QpState::reset) return given == 0;
  if (to == QpState::error) return given == 0 && from != QpState::reset;
  for (const Transition& transition : transitions) {
    if (transition.from != from || transition.to != to) continue;
    const Fields required = transition.required & fields_of(type) & ~ignored_by(type);
    const Fields allowed = required | (transition.optional & fields_of(type));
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
  if (!hca::is_reliable(service)) return change;
  change.max_rd_atomic = own.max_rd_atomic;
  change.timeout = own.timeout;
  change.retry_count = own.retry_count;
  change.rnr_retry = own.rnr_retry;
  return change;
}

}  // namespace hcasim::verbs
