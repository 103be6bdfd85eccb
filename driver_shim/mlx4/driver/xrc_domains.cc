#include "driver_shim/mlx4/driver/xrc_domains.h"

#include <vector>

namespace hcasim::mlx4::driver {
namespace {

constexpr std::uint64_t cq_record_offset = host::page_size / 2;
constexpr std::uint64_t send_queue_offset = host::page_size;
constexpr std::uint64_t furniture_bytes = 2 * std::uint64_t{host::page_size};
constexpr verbs::RingShape idle_send_ring{.log_entries = 6, .log_stride = 6};

}  // namespace

XrcDomains::XrcDomains(host::SimulatedAddressSpace& own_memory, Core& core, verbs::Owners& owners,
                       Cqs& cqs)
    : own_memory_{own_memory},
      core_{core},
      owners_{owners},
      cqs_{cqs},
      numbers_{raw(core.no_xrc_domain()) + 1U,
               1U << core.capabilities.get<QueryDevCap::log_max_xrc_domains>()} {}

Result<Xrcd> XrcDomains::alloc(ContextId context) {
  if (!core_.capabilities.get<QueryDevCap::xrc>()) return Errno::eopnotsupp;
  if (!owners_.has(context)) return Errno::einval;
  const std::optional<std::uint32_t> number = numbers_.allocate();
  if (!number) return Errno::enomem;
  Result<Record> record = furnish();
  if (!record) {
    numbers_.free(*number);
    return record.error();
  }
  record->shares[context].references = 1;
  const auto domain = static_cast<Xrcd>(*number);
  records_.emplace(domain, std::move(*record));
  return domain;
}

Result<XrcDomains::Record> XrcDomains::furnish() {
  if (!own_context_) {
    const Result<ContextId> opened = owners_.open(own_memory_, nullptr);
    if (!opened) return opened.error();
    own_context_ = *opened;
  }
  const Result<Pd> pd = owners_.alloc_pd(*own_context_);
  if (!pd) return pd.error();
  const host::VirtualAddress pages = own_memory_.allocate(furniture_bytes);
  own_memory_.fill(pages + send_queue_offset, idle_send_ring.bytes(), 0xff);  // software's WQEs
  const Result<Cqn> cq = cqs_.create({*own_context_, 2, pages, pages + cq_record_offset});
  if (cq) return Record{*pd, *cq, pages};
  own_memory_.release(pages, furniture_bytes);
  invariant(owners_.dealloc_pd(*pd) == Errno::ok, "a new PD has no users");
  return cq.error();
}

Errno XrcDomains::open(ContextId context, Xrcd domain) {
  if (!owners_.has(context) || !records_.contains(domain)) return Errno::einval;
  ++records_.at(domain).shares[context].references;
  return Errno::ok;
}

Errno XrcDomains::close(ContextId context, Xrcd domain) {
  if (!is_open(context, domain)) return Errno::einval;
  Share& share = records_.at(domain).shares.at(context);
  if (share.references == 1 && share.users != 0) return Errno::ebusy;
  if (--share.references == 0) leave(context, domain);
  return Errno::ok;
}

void XrcDomains::close_all(ContextId context) {
  std::vector<Xrcd> held;
  for (const auto& [domain, record] : records_) {
    if (record.shares.contains(context)) held.push_back(domain);
  }
  for (const Xrcd domain : held) leave(context, domain);
}

void XrcDomains::leave(ContextId context, Xrcd domain) {
  Record& record = records_.at(domain);
  record.shares.erase(context);
  if (!record.shares.empty()) return;
  invariant(cqs_.destroy(record.cq) == Errno::ok && owners_.dealloc_pd(record.pd) == Errno::ok,
            "a domain's QPs go before it does");
  own_memory_.release(record.pages, furniture_bytes);
  records_.erase(domain);
  numbers_.free(raw(domain));
}

bool XrcDomains::is_open(ContextId context, Xrcd domain) const {
  const auto found = records_.find(domain);
  return found != records_.end() && found->second.shares.contains(context);
}

verbs::QpSpec XrcDomains::receiver_spec(Xrcd domain) const {
  const Record& record = records_.at(domain);
  return {.pd = record.pd,
          .service = hca::Service::xrc,
          .send_cq = record.cq,
          .send = idle_send_ring,
          .buffer = record.pages + send_queue_offset};
}

}  // namespace hcasim::mlx4::driver
