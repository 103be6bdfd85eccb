#include "driver_shim/mthca/driver/qp_context.h"

#include <bit>

#include "driver_shim/mthca/geometry.h"

namespace hcasim::mthca::driver {
namespace {

using verbs::QpAttributes;

template <auto... Fields>
void take_present(QpAttributes& into, const QpAttributes& from) {
  ((into.*Fields = from.*Fields ? from.*Fields : into.*Fields), ...);
}

std::uint8_t as_kept(std::uint8_t depth) { return depth == 0 ? 0 : std::bit_ceil(depth); }

hca::Path card_path(const verbs::Path& path) {
  using Fields = mellanox::DatagramSegment;
  hca::Path kept{path.dlid,
                 static_cast<std::uint8_t>(path.service_level & Fields::service_level::max)};
  if (!path.grh) return kept;
  kept.global = {
      .destination = {path.grh->dgid.prefix, path.grh->dgid.guid},
      .flow_label = static_cast<std::uint32_t>(path.grh->flow_label & Fields::flow_label::max),
      .traffic_class = path.grh->traffic_class,
      .hop_limit = path.grh->hop_limit};
  return kept;
}

void put_connection(hca::QpContext& context, const QpAttributes& attributes) {
  context.path = card_path(attributes.path.value());
  context.remote_qpn = attributes.dest_qpn.value();
  context.mtu = attributes.path_mtu.value();
  context.max_message_bytes = max_message_bytes;
  context.receive_psn = attributes.rq_psn.value() & verbs::max_psn;
  context.send_psn = attributes.sq_psn.value() & verbs::max_psn;
  context.responder_resources = std::max<std::uint32_t>(attributes.max_dest_rd_atomic.value(), 1);
  context.initiator_depth = std::max<std::uint32_t>(attributes.max_rd_atomic.value(), 1);
  context.timeout = attributes.timeout.value();
  context.retry_count = attributes.retry_count.value();
  context.rnr_retry = attributes.rnr_retry.value();
  context.min_rnr_timer = attributes.min_rnr_timer.value();
}

// A QP with no room for reads and atomics refuses them.
Access remote_access(const QpAttributes& attributes) {
  const bool has_room = attributes.max_dest_rd_atomic != 0;
  return attributes.access.value() & (has_room ? hca::remote_rights : Access::remote_write);
}

}  // namespace

QpAttributes blank_attributes() {
  return {.state = hca::QpState::reset,
          .access = Access::none,
          .qkey = 0,
          .path = verbs::Path{},
          .path_mtu = max_mtu,
          .dest_qpn = Qpn{},
          .rq_psn = 0,
          .max_dest_rd_atomic = 0,
          .min_rnr_timer = 0,
          .sq_psn = 0,
          .max_rd_atomic = 0,
          .timeout = 0,
          .retry_count = 0,
          .rnr_retry = 0,
          .pkey_index = 0,
          .port = verbs::first_port,
          .migration_state = verbs::MigrationState::migrated};
}

QpAttributes merged(QpAttributes attributes, const QpAttributes& change) {
  using A = QpAttributes;
  take_present<&A::state, &A::access, &A::qkey, &A::path, &A::path_mtu, &A::dest_qpn, &A::rq_psn,
               &A::min_rnr_timer, &A::sq_psn, &A::timeout, &A::retry_count, &A::rnr_retry,
               &A::pkey_index, &A::alternate_path, &A::migration_state>(attributes, change);
  if (change.max_rd_atomic) attributes.max_rd_atomic = as_kept(*change.max_rd_atomic);
  if (change.max_dest_rd_atomic)
    attributes.max_dest_rd_atomic = as_kept(*change.max_dest_rd_atomic);
  return attributes;
}

hca::QpContext qp_context(Chip chip, const verbs::QpSpec& spec, const mellanox::QueueMemory& memory,
                          hca::DoorbellPage page, const QpAttributes& attributes) {
  hca::QpContext context{.service = spec.service,
                         .raw_headers = spec.role == verbs::QpRole::general_services,
                         .pd = spec.pd,
                         .doorbell_page = page,
                         .send_ring = ring_in(memory.buffer, spec.send, send_offset(spec)),
                         .srq = spec.srq,
                         .send_cq = spec.send_cq,
                         .receive_cq = spec.receive_cq,
                         .remote_access = remote_access(attributes),
                         .qkey = attributes.qkey.value(),
                         .pkey_index = attributes.pkey_index.value(),
                         .signals_all = spec.signal_all};
  if (!spec.srq) {
    context.receive_queue = {ring_in(memory.buffer, spec.receive), memory.record_address};
  }
  if (spec.is_privileged()) context.reserved_lkey = dma_key(chip);
  put_connection(context, attributes);
  return context;
}

}  // namespace hcasim::mthca::driver
