#include "driver_shim/mlx4/provider/context.h"

#include <bit>

#include "driver_shim/mlx4/provider/cq.h"
#include "driver_shim/mlx4/provider/qp.h"
#include "driver_shim/mlx4/provider/srq.h"
#include "models/mlx4/layouts/mpt.h"

namespace hcasim::mlx4::provider {

using verbs::Result;

// Every queue of this context was made below.
Cq& Context::cq(hca::Cqn cqn) const { return static_cast<Cq&>(cq_numbered(cqn)); }

Srq* Context::srq(hca::Srqn srqn) const { return static_cast<Srq*>(find_srq(srqn)); }

Qp* Context::qp(hca::Qpn qpn) const { return static_cast<Qp*>(find_qp(qpn)); }

Result<std::unique_ptr<verbs::Cq>> Context::make_cq(std::uint32_t capacity,
                                                    verbs::Timestamps timestamps) {
  if (capacity == 0 || capacity > attributes().max_cqe) return Errno::einval;
  const std::uint32_t entries = std::bit_ceil(capacity + 1);
  const std::uint64_t bytes = std::uint64_t{entries} * info().cqe_bytes;
  const verbs::CqSpec spec{
      .context = info().id,
      .entries = entries,
      .buffer = memory().allocate(bytes),
      .doorbell_record = allocate_within_page(CqDoorbellRecord::size, CqDoorbellRecord::size),
      .timestamps = timestamps == verbs::Timestamps::on};
  const Result<hca::Cqn> cqn = declare(spec);
  if (!cqn) {
    memory().release(spec.buffer, bytes);
    return cqn.error();
  }
  return {std::make_unique<Cq>(*this, *cqn, spec)};
}

host::VirtualAddress Context::allocate_receive_record() {
  return allocate_within_page(ReceiveDoorbellRecord::size, ReceiveDoorbellRecord::size);
}

Result<std::unique_ptr<verbs::Srq>> Context::make_srq(const verbs::SrqConfig& config) {
  const Result<verbs::RingShape> ring = Srq::shape_for(config, attributes());
  if (!ring) return ring.error();
  const verbs::SrqSpec spec{.pd = config.pd.value(),
                            .ring = *ring,
                            .buffer = memory().allocate(ring->bytes()),
                            .doorbell_record = allocate_receive_record(),
                            .xrc = config.xrc};
  const Result<hca::Srqn> srqn = declare(spec);
  if (!srqn) {
    memory().release(spec.buffer, ring->bytes());
    return srqn.error();
  }
  return {std::make_unique<Srq>(*this, *srqn, spec)};
}

Result<std::unique_ptr<verbs::Qp>> Context::make_qp(const verbs::QpConfig& config) {
  const WqeFormat format{.service = config.service,
                         .builds_headers = config.role == verbs::QpRole::general_services,
                         .pd = config.pd.value(),
                         .lid = attributes().lid};
  const bool has_receive_queue = config.srq == nullptr && config.service != hca::Service::xrc;
  const Result<QpGeometry> geometry =
      QpGeometry::of(config.capacity, format, has_receive_queue, attributes());
  if (!geometry) return geometry.error();
  const verbs::QpSpec spec{
      .pd = format.pd,
      .service = config.service,
      .role = config.role,
      .send_cq = config.send_cq->number(),
      .receive_cq = config.receive_cq->number(),
      .send = geometry->send,
      .receive = geometry->receive.value_or(verbs::RingShape{}),
      .buffer = memory().allocate(geometry->bytes()),
      .doorbell_record = allocate_receive_record(),
      .srq = config.srq == nullptr ? std::nullopt : std::optional{config.srq->number()}};
  const Result<hca::Qpn> qpn = declare(spec);
  if (!qpn) {
    memory().release(spec.buffer, geometry->bytes());
    return qpn.error();
  }
  return {std::make_unique<Qp>(*this, *qpn, spec, *geometry, format, config.blueflame)};
}

void Context::write_page_list(const verbs::PageList& list,
                              std::span<const host::BusAddress> pages) {
  host::VirtualAddress address = list.address;
  for (const host::BusAddress page : pages) {
    memory().write(address, MttEntry::of_page(raw(page)).bytes);
    address = address + MttEntry::size;
  }
}

}  // namespace hcasim::mlx4::provider
