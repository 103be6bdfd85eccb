#include "models/mlx4/firmware/qp_context.h"

#include "models/mellanox/path.h"
#include "models/mlx4/firmware/command.h"
#include "models/mlx4/layouts/codes.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4 {
namespace {

using Qpc = QpContext;
using Flags = QpMailbox;

template <typename Flag, typename Field, typename Layout>
void copy_if_flagged(const QpMailbox& flags, const Layout& from, Layout& to) {
  if (flags.get<Flag>()) copy_fields<Field>(from, to);
}

template <typename... Required>
void flag(QpMailbox& flags) {
  (flags.set<Required>(true), ...);
}

AddressPath merge_path(const AddressPath& old, const QpMailbox& flags, const AddressPath& given) {
  AddressPath path = old;
  if (flags.get<Flags::primary_path>()) {
    // These three lie in the path, but have flags of their own.
    path = given;
    copy_fields<AddressPath::pkey_index, AddressPath::ack_timeout, AddressPath::counter_index>(
        old, path);
  }
  copy_if_flagged<Flags::pkey_index, AddressPath::pkey_index>(flags, given, path);
  copy_if_flagged<Flags::ack_timeout, AddressPath::ack_timeout>(flags, given, path);
  copy_if_flagged<Flags::counter_index, AddressPath::counter_index>(flags, given, path);
  copy_if_flagged<Flags::schedule_queue, AddressPath::schedule_queue>(flags, given, path);
  return path;
}

void merge_flagged(const QpMailbox& flags, const Qpc& given, Qpc& context) {
  copy_if_flagged<Flags::remote_read, Qpc::remote_read>(flags, given, context);
  copy_if_flagged<Flags::remote_write, Qpc::remote_write>(flags, given, context);
  copy_if_flagged<Flags::remote_atomic, Qpc::remote_atomic>(flags, given, context);
  copy_if_flagged<Flags::qkey, Qpc::qkey>(flags, given, context);
  copy_if_flagged<Flags::min_rnr_timer, Qpc::min_rnr_timer>(flags, given, context);
  copy_if_flagged<Flags::requester_reads, Qpc::log_requester_reads>(flags, given, context);
  copy_if_flagged<Flags::responder_reads, Qpc::log_responder_reads>(flags, given, context);
  copy_if_flagged<Flags::migration_state, Qpc::migration_state>(flags, given, context);
  copy_if_flagged<Flags::retry_count, Qpc::retry_count>(flags, given, context);
  copy_if_flagged<Flags::rnr_retry, Qpc::rnr_retry>(flags, given, context);
  context.set_path(merge_path(context.path(), flags, given.path()));
}

// Fills in both rings, or returns false.
bool decode_rings(const Qpc& context, hca::QpContext& qp) {
  const auto pages = pages_of(context);
  if (!pages) return false;
  hca::Ring& send = qp.send_ring;
  send = {.pages = *pages,
          .entries = 1U << context.get<Qpc::log_sq_entries>(),
          .stride = wqe_unit_bytes << context.get<Qpc::log_sq_stride>()};
  if (send.entries > 1U << log_max_wqes || send.stride > std::bit_ceil(max_send_wqe_bytes)) {
    return false;
  }

  qp.receive_queue.record = host::BusAddress{context.get<Qpc::doorbell_record>()};
  if (raw(qp.receive_queue.record) == 0 || qp.srq) return true;
  hca::Ring& receive = qp.receive_queue.ring;
  receive = {.pages = *pages,
             .entries = 1U << context.get<Qpc::log_rq_entries>(),
             .stride = wqe_unit_bytes << context.get<Qpc::log_rq_stride>()};
  if (receive.stride > send.stride) {
    send.offset = std::uint64_t{receive.entries} * receive.stride;
  } else {
    receive.offset = std::uint64_t{send.entries} * send.stride;
  }
  return receive.entries <= 1U << log_max_wqes && receive.stride <= max_receive_wqe_bytes;
}

void decode_connection(const Qpc& context, hca::QpContext& qp) {
  const std::uint8_t mtu = context.get<Qpc::mtu>();
  qp.path = mellanox::path_of(context.path());
  qp.remote_qpn = context.get<Qpc::remote_qpn>();
  qp.mtu = mtu_bytes(is_mtu_code(mtu) ? mtu : 1);  // it has none before RTR
  qp.max_message_bytes = 1U << context.get<Qpc::log_max_message_bytes>();
  qp.receive_psn = context.get<Qpc::next_receive_psn>();
  qp.send_psn = context.get<Qpc::next_send_psn>();
  qp.responder_resources = 1U << context.get<Qpc::log_responder_reads>();
  qp.initiator_depth = 1U << context.get<Qpc::log_requester_reads>();
  qp.timeout = context.path().get<AddressPath::ack_timeout>();
  qp.retry_count = context.get<Qpc::retry_count>();
  qp.rnr_retry = context.get<Qpc::rnr_retry>();
  qp.min_rnr_timer = context.get<Qpc::min_rnr_timer>();
}

}  // namespace

QpContext merge(QpContext context, CommandOpcode transition, QpMailbox mailbox) {
  const Qpc given = mailbox.context();
  if (transition == CommandOpcode::rst2init_qp) return given;
  if (transition == CommandOpcode::init2rtr_qp) {
    copy_fields<Qpc::mtu, Qpc::log_max_message_bytes, Qpc::remote_qpn, Qpc::next_receive_psn>(
        given, context);
    flag<Flags::primary_path, Flags::min_rnr_timer, Flags::responder_reads>(mailbox);
  } else if (transition == CommandOpcode::rtr2rts_qp) {
    copy_fields<Qpc::next_send_psn>(given, context);
    flag<Flags::ack_timeout, Flags::retry_count, Flags::rnr_retry, Flags::requester_reads>(mailbox);
  }
  merge_flagged(mailbox, given, context);
  return context;
}

std::optional<hca::QpContext> decode_qp_context(const QpContext& context) {
  const auto service = service_of(context.get<Qpc::service>());
  if (!service || context.get<Qpc::uar>() >= uar_pages ||
      context.get<Qpc::log_max_message_bytes>() > log_max_message_bytes ||
      context.path().get<AddressPath::second_port>()) {
    return std::nullopt;
  }
  hca::QpContext qp{.service = *service,
                    .raw_headers = context.get<Qpc::service>() == ServiceCode::mlx,
                    .pd = context.get<Qpc::pd>(),
                    .doorbell_page = hca::DoorbellPage{context.get<Qpc::uar>()},
                    .xrcd = context.get<Qpc::xrc_domain>(),
                    .send_cq = context.get<Qpc::send_cqn>(),
                    .receive_cq = context.get<Qpc::receive_cqn>(),
                    .may_fast_register = context.get<Qpc::fast_register_enabled>(),
                    .remote_access = access_of(context),
                    .qkey = context.get<Qpc::qkey>(),
                    .pkey_index = context.path().get<AddressPath::pkey_index>(),
                    .send_headroom = !context.get<Qpc::sq_no_prefetch>()};
  if (context.get<Qpc::has_srq>()) qp.srq = context.get<Qpc::srqn>();
  if (context.get<Qpc::reserved_lkey_enabled>()) qp.reserved_lkey = reserved_lkey;
  if (!decode_rings(context, qp)) return std::nullopt;
  decode_connection(context, qp);
  return qp;
}

}  // namespace hcasim::mlx4
