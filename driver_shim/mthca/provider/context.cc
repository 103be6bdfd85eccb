#include "driver_shim/mthca/provider/context.h"

#include <bit>

#include "driver_shim/mthca/geometry.h"
#include "driver_shim/mthca/provider/cq.h"
#include "driver_shim/mthca/provider/qp.h"
#include "driver_shim/mthca/provider/srq.h"

namespace hcasim::mthca::provider {

// Every queue of this context was made below.
Cq& Context::cq(hca::Cqn cqn) const { return static_cast<Cq&>(cq_numbered(cqn)); }

Srq* Context::srq(hca::Srqn srqn) const { return static_cast<Srq*>(find_srq(srqn)); }

Qp* Context::qp(hca::Qpn qpn) const { return static_cast<Qp*>(find_qp(qpn)); }

host::VirtualAddress Context::allocate_record() {
  if (is_tavor()) return {};
  return allocate_within_page(DoorbellRecord::size, DoorbellRecord::size);
}

void Context::write_record(host::VirtualAddress address, RecordType type, std::uint32_t number,
                           std::uint32_t counter, DoorbellRecord rest) const {
  if (is_tavor()) return;
  rest.set<DoorbellRecord::counter>(counter);
  rest.set<DoorbellRecord::number>(number);
  rest.set<DoorbellRecord::type>(type);
  memory().write(address, rest.bytes);
}

Result<std::unique_ptr<verbs::Cq>> Context::make_cq(std::uint32_t capacity,
                                                    verbs::Timestamps timestamps) {
  if (capacity == 0 || capacity > attributes().max_cqe) return Errno::einval;
  const std::uint32_t entries = std::bit_ceil(capacity + 1);
  const verbs::CqSpec spec{.context = info().id,
                           .entries = entries,
                           .buffer = Cq::allocate_ring(memory(), entries),
                           .doorbell_record = allocate_record(),
                           .timestamps = timestamps == verbs::Timestamps::on};
  const Result<hca::Cqn> cqn = declare(spec);
  if (!cqn) {
    memory().release(spec.buffer, Cq::ring_bytes(entries));
    return cqn.error();
  }
  return {std::make_unique<Cq>(*this, *cqn, spec)};
}

Result<std::unique_ptr<verbs::Srq>> Context::make_srq(const verbs::SrqConfig& config) {
  const Result<verbs::RingShape> ring = srq_shape(chip_, config.capacity, config.sges);
  if (!ring) return ring.error();
  const verbs::SrqSpec spec{.pd = config.pd.value(),
                            .ring = *ring,
                            .buffer = memory().allocate(ring->bytes()),
                            .doorbell_record = allocate_record(),
                            .xrc = config.xrc};
  const Result<hca::Srqn> srqn = declare(spec);
  if (!srqn) {
    memory().release(spec.buffer, ring->bytes());
    return srqn.error();
  }
  return {std::make_unique<Srq>(*this, *srqn, spec)};
}

Result<std::unique_ptr<verbs::Qp>> Context::make_qp(const verbs::QpConfig& config) {
  verbs::QpCapacity wanted = config.capacity;
  wanted.send_requests = std::max(wanted.send_requests, 1U);
  wanted.receive_requests = config.srq == nullptr ? std::max(wanted.receive_requests, 1U) : 0;
  const Result<QpGeometry> geometry = QpGeometry::of(chip_, config.service, config.role, wanted);
  if (!geometry) return geometry.error();
  verbs::QpSpec spec{
      .pd = config.pd.value(),
      .service = config.service,
      .role = config.role,
      .send_cq = config.send_cq->number(),
      .receive_cq = config.receive_cq->number(),
      .send = geometry->send,
      .receive = geometry->receive,
      .doorbell_record = allocate_record(),
      .srq = config.srq == nullptr ? std::nullopt : std::optional{config.srq->number()}};
  spec.buffer = memory().allocate(buffer_bytes(spec));
  const Result<hca::Qpn> qpn = declare(spec);
  if (!qpn) {
    memory().release(spec.buffer, buffer_bytes(spec));
    return qpn.error();
  }
  return {std::make_unique<Qp>(*this, *qpn, spec, geometry->capacity)};
}

void Context::write_page_list(const verbs::PageList& /*list*/,
                              std::span<const host::BusAddress> /*pages*/) {
  throw verbs::Error{Errno::eopnotsupp, "fast-register memory on an InfiniHost"};
}

}  // namespace hcasim::mthca::provider
