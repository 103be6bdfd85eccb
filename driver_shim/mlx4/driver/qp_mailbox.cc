#include "driver_shim/mlx4/driver/qp_mailbox.h"

#include <algorithm>
#include <array>
#include <bit>

#include "driver_shim/mellanox/paths.h"
#include "driver_shim/mlx4/driver/core.h"
#include "driver_shim/verbs/page_layout.h"
#include "models/mlx4/layouts/codes.h"

namespace hcasim::mlx4::driver {
namespace {

using hca::QpState;
using hca::Service;
using mellanox::path_of;
using mellanox::set_path;
using mellanox::static_rate_offset;
using verbs::QpAttributes;
using verbs::QpRole;
using C = QpContext;
using Optional = QpMailbox;

constexpr std::uint8_t log_ack_request_frequency = 8;
constexpr std::uint8_t log_max_mad_bytes = 11;
constexpr std::uint8_t log_max_datagram_bytes = 13;
constexpr std::uint8_t no_counter = 0xff;
constexpr int slowest_rate = 2;                                            // 2.5 Gb/s
constexpr std::array<std::uint8_t, 3> migration_codes{C::migrated, 1, 0};  // by MigrationState

// The card rounds depths up to a power of two, and 0 to 1.
std::uint8_t log_depth(std::uint8_t depth) {
  return static_cast<std::uint8_t>(depth == 0 ? 0 : std::bit_width(depth - 1U));
}

struct Draft {
  QpMailbox mailbox;
  QpContext context;
  AddressPath path;
};

void put_identity(QpContext& context, const QpFacts& qp, QpState to) {
  const verbs::QpSpec& spec = qp.spec;
  const bool builds_headers = spec.role == QpRole::general_services;
  context.set<C::state>(code_of(to));
  context.set<C::service>(builds_headers ? ServiceCode::mlx : code_of(spec.service));
  context.set<C::migration_state>(C::migrated);
  context.set<C::pd>(spec.pd);
  if (spec.has_receive_queue()) {
    context.set<C::log_rq_entries>(spec.receive.log_entries);
    context.set<C::log_rq_stride>(spec.receive.log_stride - log_wqe_unit_bytes);
  }
  context.set<C::has_srq>(spec.srq.has_value());
  context.set<C::no_credits>(spec.srq.has_value());
  context.set<C::srqn>(spec.srq.value_or(hca::Srqn{}));
  context.set<C::log_sq_entries>(spec.send.log_entries);
  context.set<C::log_sq_stride>(spec.send.log_stride - log_wqe_unit_bytes);
  context.set<C::uar>(qp.uar);
  context.set<C::local_qpn>(qp.qpn);
  context.set<C::log_ack_request_frequency>(log_ack_request_frequency);
  context.set<C::fast_register_enabled>(spec.is_privileged());
  context.set<C::send_cqn>(spec.send_cq);
  context.set<C::receive_cqn>(spec.receive_cq);
  if (spec.service != Service::ud) return;
  context.set<C::mtu>(mtu_code(4096));
  context.set<C::log_max_message_bytes>(builds_headers ? log_max_mad_bytes
                                                       : log_max_datagram_bytes);
}

void put_buffers(Draft& draft, const QpFacts& qp) {
  draft.context.set<C::reserved_lkey_enabled>(qp.spec.is_privileged());
  draft.context.set<C::doorbell_record>(raw(qp.doorbell_record));
  draft.context.set<C::log_page_size>(qp.log_page_size - verbs::log_host_page_size);
  draft.context.set<C::mtt_offset>(qp.mtt_offset);
  draft.context.set<C::sq_no_prefetch>(qp.spec.no_send_prefetch);
  draft.context.set<C::xrc_domain>(qp.xrc_domain.value_or(hca::Xrcd{}));
}

// The fastest that the card has and that is not above what was asked for.
std::uint8_t rate_code(const QpFacts& qp, std::uint8_t rate) {
  if (rate == 0) return 0;
  unsigned code = std::min(rate + static_rate_offset, 15);
  while (code > slowest_rate + static_rate_offset && (qp.static_rates >> code & 1U) == 0) --code;
  return static_cast<std::uint8_t>(code);
}

void put_address(AddressPath& path, const QpFacts& qp, const verbs::Path& to) {
  path.set<AddressPath::schedule_queue>(AddressPath::default_schedule_queue);
  set_path(path, to);
  path.set<AddressPath::static_rate>(rate_code(qp, to.static_rate));
}

void put_migration(Draft& draft, const QpFacts& qp, const QpAttributes& change) {
  if (change.migration_state) {
    draft.context.set<C::migration_state>(migration_codes.at(raw(*change.migration_state)));
    draft.mailbox.set<Optional::migration_state>(true);
  }
  if (!change.alternate_path) return;
  AddressPath path;
  put_address(path, qp, change.alternate_path->path);
  path.set<AddressPath::pkey_index>(static_cast<std::uint8_t>(change.alternate_path->pkey_index));
  path.set<AddressPath::ack_timeout>(change.alternate_path->timeout);
  path.store(Bytes{draft.context.bytes}.subspan(C::alternate_path_offset));
  draft.mailbox.set<Optional::alternate_path>(true);
}

void put_path(Draft& draft, const QpFacts& qp, const QpAttributes& change) {
  if (qp.state == QpState::init && change.state == QpState::rtr) {
    draft.path.set<AddressPath::counter_index>(no_counter);
    draft.path.set<AddressPath::schedule_queue>(AddressPath::default_schedule_queue);
  }
  if (change.path) {
    put_address(draft.path, qp, *change.path);
    draft.mailbox.set<Optional::primary_path>(true);
    draft.mailbox.set<Optional::schedule_queue>(true);
  }
  draft.path.set<AddressPath::pkey_index>(static_cast<std::uint8_t>(change.pkey_index.value_or(0)));
  draft.mailbox.set<Optional::pkey_index>(change.pkey_index.has_value());
  if (change.path_mtu) {
    draft.context.set<C::mtu>(mtu_code(*change.path_mtu));
    draft.context.set<C::log_max_message_bytes>(qp.log_max_message_bytes);
  }
  draft.context.set<C::remote_qpn>(change.dest_qpn.value_or(hca::Qpn{}));
  draft.context.set<C::qkey>(change.qkey.value_or(0));
  draft.mailbox.set<Optional::qkey>(change.qkey.has_value());
}

void put_requester(Draft& draft, const QpAttributes& change) {
  draft.context.set<C::next_send_psn>(change.sq_psn.value_or(0) & verbs::max_psn);
  draft.path.set<AddressPath::ack_timeout>(change.timeout.value_or(0));
  draft.mailbox.set<Optional::ack_timeout>(change.timeout.has_value());
  draft.context.set<C::retry_count>(change.retry_count.value_or(0));
  draft.mailbox.set<Optional::retry_count>(change.retry_count.has_value());
  draft.context.set<C::rnr_retry>(change.rnr_retry.value_or(0));
  draft.mailbox.set<Optional::rnr_retry>(change.rnr_retry.has_value());
  draft.context.set<C::log_requester_reads>(log_depth(change.max_rd_atomic.value_or(0)));
  draft.mailbox.set<Optional::requester_reads>(change.max_rd_atomic.has_value());
}

void put_responder(Draft& draft, const QpFacts& qp, const QpAttributes& change) {
  draft.context.set<C::next_receive_psn>(change.rq_psn.value_or(0) & verbs::max_psn);
  draft.context.set<C::min_rnr_timer>(change.min_rnr_timer.value_or(0));
  draft.mailbox.set<Optional::min_rnr_timer>(change.min_rnr_timer.has_value());
  draft.context.set<C::log_responder_reads>(log_depth(change.max_dest_rd_atomic.value_or(0)));
  draft.mailbox.set<Optional::responder_reads>(change.max_dest_rd_atomic.has_value());
  if (!change.access && !change.max_dest_rd_atomic) return;

  // A depth of 0 cannot be written, so it is said by refusing reads and atomics.
  const hca::Access rights = change.access.value_or(qp.access);
  const bool serves_reads = change.max_dest_rd_atomic.value_or(qp.max_dest_rd_atomic) != 0;
  set_access(draft.context, serves_reads ? rights : rights & hca::Access::remote_write);
  draft.mailbox.set<Optional::remote_read>(true);
  draft.mailbox.set<Optional::remote_write>(true);
  draft.mailbox.set<Optional::remote_atomic>(true);
}

verbs::MigrationState migration_state_of(const QpContext& context) {
  const auto* const found = std::ranges::find(migration_codes, context.get<C::migration_state>());
  if (found == migration_codes.end()) return verbs::MigrationState::migrated;
  return static_cast<verbs::MigrationState>(found - migration_codes.begin());
}

verbs::AlternatePath alternate_path_of(const QpContext& context) {
  const auto path = AddressPath::from(ConstBytes{context.bytes}.subspan(C::alternate_path_offset));
  return {path_of(path), path.get<AddressPath::pkey_index>(), path.get<AddressPath::ack_timeout>()};
}

}  // namespace

verbs::QpType QpFacts::type() const {
  using verbs::QpType;
  if (spec.service == Service::xrc) return xrc_domain ? QpType::xrc_receive : QpType::xrc_send;
  if (spec.service == Service::ud) return QpType::ud;
  return spec.service == Service::uc ? QpType::uc : QpType::rc;
}

QpMailbox transition_mailbox(const QpFacts& qp, const QpAttributes& change) {
  Draft draft;
  put_identity(draft.context, qp, change.state.value_or(qp.state));
  if (qp.state == QpState::reset) put_buffers(draft, qp);
  put_path(draft, qp, change);
  put_migration(draft, qp, change);
  put_requester(draft, change);
  put_responder(draft, qp, change);
  draft.context.set_path(draft.path);
  draft.mailbox.set_context(draft.context);
  return draft.mailbox;
}

QpAttributes attributes_of(const QpContext& context) {
  const AddressPath path = context.path();
  return {
      .state = state_of(context.get<C::state>()),
      .access = access_of(context),
      .qkey = context.get<C::qkey>(),
      .path = path_of(path),
      .path_mtu = mtu_bytes(context.get<C::mtu>()),
      .dest_qpn = context.get<C::remote_qpn>(),
      .rq_psn = context.get<C::next_receive_psn>(),
      .max_dest_rd_atomic = static_cast<std::uint8_t>(1U << context.get<C::log_responder_reads>()),
      .min_rnr_timer = context.get<C::min_rnr_timer>(),
      .sq_psn = context.get<C::next_send_psn>(),
      .max_rd_atomic = static_cast<std::uint8_t>(1U << context.get<C::log_requester_reads>()),
      .timeout = path.get<AddressPath::ack_timeout>(),
      .retry_count = context.get<C::retry_count>(),
      .rnr_retry = context.get<C::rnr_retry>(),
      .pkey_index = path.get<AddressPath::pkey_index>(),
      .port = verbs::first_port,
      .alternate_path = alternate_path_of(context),
      .migration_state = migration_state_of(context),
      .draining = context.get<C::state>() == QpStateCode::sq_draining};
}

}  // namespace hcasim::mlx4::driver
