#include "driver_shim/i40iw/provider/context.h"

#include <algorithm>
#include <vector>

#include "driver_shim/i40iw/geometry.h"
#include "driver_shim/i40iw/provider/cq.h"
#include "driver_shim/i40iw/provider/qp.h"
#include "models/hca/key_rules.h"

namespace hcasim::i40iw::provider {
namespace {

using verbs::Errno;
using verbs::Result;

constexpr std::uint32_t min_cq_entries = 4;
constexpr std::uint32_t min_receive_wqes = 8;

bool fits(const verbs::QpCapacity& wanted, const verbs::DeviceAttributes& card) {
  return std::max(wanted.send_requests, wanted.receive_requests) <= card.max_qp_wr &&
         std::max(wanted.send_sges, wanted.receive_sges) <= card.max_sge &&
         wanted.inline_bytes <= max_inline_bytes;
}

}  // namespace

// Every queue of this context was made below.
Cq& Context::cq(hca::Cqn cqn) const { return static_cast<Cq&>(cq_numbered(cqn)); }

Qp* Context::qp(hca::Qpn qpn) const { return static_cast<Qp*>(find_qp(qpn)); }

Result<std::unique_ptr<verbs::Cq>> Context::make_cq(std::uint32_t capacity,
                                                    verbs::Timestamps timestamps) {
  if (capacity == 0 || capacity > attributes().max_cqe) return Errno::einval;
  verbs::CqSpec spec{.context = info().id,
                     .entries = std::max(capacity + 1, min_cq_entries),
                     .timestamps = timestamps == verbs::Timestamps::on};
  spec.buffer = memory().allocate(buffer_bytes(spec));
  const Result<hca::Cqn> cqn = declare(spec);
  if (!cqn) {
    memory().release(spec.buffer, buffer_bytes(spec));
    return cqn.error();
  }
  return {std::make_unique<Cq>(*this, *cqn, spec)};
}

Result<std::unique_ptr<verbs::Qp>> Context::make_qp(const verbs::QpConfig& config) {
  const verbs::QpCapacity& wanted = config.capacity;
  if (!fits(wanted, attributes())) return Errno::einval;
  const std::uint32_t quanta = quanta_for(wanted.send_sges, wanted.inline_bytes);
  verbs::QpSpec spec{
      .pd = config.pd.value(),
      .service = config.service,
      .role = config.role,
      .send_cq = config.send_cq->number(),
      .receive_cq = config.receive_cq->number(),
      .send = send_ring_of(wanted.send_requests * quanta + reserved_send_quanta),
      .receive = receive_ring_of(std::max(wanted.receive_requests + 1, min_receive_wqes))};
  spec.buffer = memory().allocate(buffer_bytes(spec));
  spec.completion_context = raw(spec.buffer);
  const Result<hca::Qpn> qpn = declare(spec);
  if (!qpn) {
    memory().release(spec.buffer, buffer_bytes(spec));
    return qpn.error();
  }
  const verbs::QpCapacity capacity{
      .send_requests = (spec.send.entries() - reserved_send_quanta) / quanta,
      .receive_requests = spec.receive.entries() - 1,
      .send_sges = quanta == 1 ? 1 : max_fragments,
      .receive_sges = max_fragments,
      .inline_bytes = quanta == 1 ? first_inline_bytes : max_inline_bytes};
  return {std::make_unique<Qp>(*this, *qpn, spec, capacity)};
}

void Context::write_page_list(const verbs::PageList& list,
                              std::span<const host::BusAddress> pages) {
  host::VirtualAddress address = list.address;
  for (const host::BusAddress page : pages) {
    Pble entry;
    entry.set<Pble::value>(raw(page));
    memory().write(address, entry.bytes);
    address = address + Pble::size;
  }
}

driver::Pbl Context::place_pages(const verbs::FastRegistration& registration) {
  const std::uint64_t page_bytes = std::uint64_t{1} << registration.log_page_size;
  const hca::PageList shape{
      .first_byte_offset = static_cast<std::uint32_t>(registration.iova % page_bytes),
      .page_shift = registration.log_page_size};
  const std::uint64_t count = hca::pages_spanned(shape, registration.length);
  // The card will refuse more than any region holds.
  if (count > attributes().max_fast_reg_pages) return {.level = PblLevel::flat};

  std::vector<host::BusAddress> pages;
  for (std::uint64_t n = 0; n < count; ++n) {
    Pble entry;
    host().memory().read(registration.page_list + n * Pble::size, entry.bytes);
    pages.push_back(host::BusAddress{entry.get<Pble::value>()});
  }
  return kernel_.map_fast_region(registration.key, pages);
}

}  // namespace hcasim::i40iw::provider
