#include "driver_shim/mlx4/driver/qp_mailbox.h"

#include <bit>

#include "driver_shim/verbs/page_layout.h"
#include "models/mlx4/layouts/codes.h"

namespace hcasim::mlx4::driver {
namespace {

using hca::QpState;
using hca::Service;
using verbs::QpAttributes;
using verbs::QpRole;
using C = QpContext;
using Optional = QpMailbox;

constexpr std::uint8_t log_wqe_unit = 4;
constexpr std::uint8_t log_ack_request_frequency = 8;
constexpr std::uint8_t log_max_mad_bytes = 11;
constexpr std::uint8_t log_max_datagram_bytes = 13;
constexpr std::uint8_t no_counter = 0xff;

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
  context.set<C::log_rq_entries>(spec.receive.log_entries);
  context.set<C::log_rq_stride>(spec.receive.log_stride - log_wqe_unit);
  context.set<C::log_sq_entries>(spec.send.log_entries);
  context.set<C::log_sq_stride>(spec.send.log_stride - log_wqe_unit);
  context.set<C::uar>(qp.uar);
  context.set<C::local_qpn>(qp.qpn);
  context.set<C::log_ack_request_frequency>(log_ack_request_frequency);
  context.set<C::fast_register_enabled>(spec.role != QpRole::user);
  context.set<C::send_cqn>(spec.send_cq);
  context.set<C::receive_cqn>(spec.receive_cq);
  if (spec.service != Service::ud) return;
  context.set<C::mtu>(mtu_code(4096));
  context.set<C::log_max_message_bytes>(builds_headers ? log_max_mad_bytes
                                                       : log_max_datagram_bytes);
}

void put_buffers(Draft& draft, const QpFacts& qp) {
  draft.context.set<C::reserved_lkey_enabled>(qp.spec.role != QpRole::user);
  draft.context.set<C::doorbell_record>(raw(qp.doorbell_record));
  draft.context.set<C::log_page_size>(qp.log_page_size - verbs::log_host_page_size);
  draft.context.set<C::mtt_offset>(qp.mtt_offset);
  draft.mailbox.set<Optional::pkey_index>(true);
}

void put_path(Draft& draft, const QpFacts& qp, const QpAttributes& change) {
  if (qp.state == QpState::init && change.state == QpState::rtr) {
    draft.path.set<AddressPath::counter_index>(no_counter);
    draft.path.set<AddressPath::schedule_queue>(AddressPath::default_schedule_queue);
  }
  if (change.path) {
    draft.path.set<AddressPath::remote_lid>(change.path->dlid);
    draft.path.set<AddressPath::schedule_queue>(AddressPath::default_schedule_queue);
    draft.path.set<AddressPath::service_level>(change.path->service_level);
    draft.mailbox.set<Optional::primary_path>(true);
    draft.mailbox.set<Optional::schedule_queue>(true);
  }
  if (change.path_mtu) {
    draft.context.set<C::mtu>(mtu_code(*change.path_mtu));
    draft.context.set<C::log_max_message_bytes>(qp.log_max_message_bytes);
  }
  draft.context.set<C::remote_qpn>(change.dest_qpn.value_or(hca::Qpn{}));
  draft.context.set<C::qkey>(change.qkey.value_or(0));
  draft.mailbox.set<Optional::qkey>(change.qkey.has_value());
}

void put_requester(Draft& draft, const QpAttributes& change) {
  draft.context.set<C::next_send_psn>(change.sq_psn.value_or(0));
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
  draft.context.set<C::next_receive_psn>(change.rq_psn.value_or(0));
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

}  // namespace

QpMailbox transition_mailbox(const QpFacts& qp, const QpAttributes& change) {
  Draft draft;
  put_identity(draft.context, qp, change.state.value_or(qp.state));
  if (qp.state == QpState::reset) put_buffers(draft, qp);
  put_path(draft, qp, change);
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
      .path =
          verbs::Path{path.get<AddressPath::remote_lid>(), path.get<AddressPath::service_level>()},
      .path_mtu = mtu_bytes(context.get<C::mtu>()),
      .dest_qpn = context.get<C::remote_qpn>(),
      .rq_psn = context.get<C::next_receive_psn>(),
      .max_dest_rd_atomic = static_cast<std::uint8_t>(1U << context.get<C::log_responder_reads>()),
      .min_rnr_timer = context.get<C::min_rnr_timer>(),
      .sq_psn = context.get<C::next_send_psn>(),
      .max_rd_atomic = static_cast<std::uint8_t>(1U << context.get<C::log_requester_reads>()),
      .timeout = path.get<AddressPath::ack_timeout>(),
      .retry_count = context.get<C::retry_count>(),
      .rnr_retry = context.get<C::rnr_retry>()};
}

}  // namespace hcasim::mlx4::driver
