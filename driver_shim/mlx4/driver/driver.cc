#include "driver_shim/mlx4/driver/driver.h"

#include <mutex>
#include <vector>

#include "driver_shim/verbs/page_layout.h"
#include "models/mlx4/layouts/codes.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4::driver {
namespace {

template <typename Name, typename Record>
std::vector<Name> owned_by(ContextId context, const std::map<Name, Record>& objects) {
  std::vector<Name> names;
  for (const auto& [name, record] : objects) {
    if (record.context == context) names.push_back(name);
  }
  return names;
}

template <typename Name, typename Record>
std::optional<ContextId> owner_of(Name name, const std::map<Name, Record>& objects) {
  const auto found = objects.find(name);
  return found == objects.end() ? std::nullopt : std::optional{found->second.context};
}

}  // namespace

Driver::Driver(host::Host& host, hca::Lid lid)
    : core_{host, [this](const Eqe& eqe) { on_event(eqe); }},
      attributes_{core_.attributes(lid)},
      uars_{core_.first_uar(), uar_pages},
      pds_{core_.first_pd(), core_.first_pd() + attributes_.max_pd},
      mpt_slots_{core_.first_mpt(), core_.profile.mpt.entries()},
      cqns_{core_.first_cq(), core_.profile.cqc.entries()},
      // Late packets for a destroyed QP should not find a new one.
      qpns_{core_.first_qp(), core_.profile.qpc.entries(),
            verbs::NumberAllocator::Reuse::when_all_have_been_used} {}

Result<verbs::ContextInfo> Driver::open_context(host::AddressSpace& memory,
                                                verbs::EventSink& events) {
  const std::scoped_lock lock{mutex_};
  const std::optional<std::uint32_t> uar = uars_.allocate();
  if (!uar) return Errno::enomem;
  const ContextId id{contexts_opened_++};
  contexts_.emplace(id, Context{&memory, &events, *uar});
  const QueryDevCap& can = core_.capabilities;
  const std::uint32_t register_bytes = 1U << can.get<QueryDevCap::log_blueflame_register_bytes>();
  return verbs::ContextInfo{
      .id = id,
      .uar_page = uar_offset(*uar),
      .blueflame_page = blueflame_offset(*uar),
      .blueflame_register_bytes = can.get<QueryDevCap::blueflame>() ? register_bytes : 0,
      .cqe_bytes = core_.cqe_bytes()};
}

// Users go before what they use. A failure does not stop the rest, and the first is reported.
Errno Driver::close_context(ContextId context) {
  if (!contexts_.contains(context)) return Errno::einval;
  Errno outcome = Errno::ok;
  const auto note = [&](Errno step) { outcome = outcome == Errno::ok ? step : outcome; };
  for (const Qpn qpn : owned_by(context, qps_)) note(destroy_qp(qpn));
  for (const Key key : owned_by(context, keys_)) {
    if (keys_.at(key).is_window) note(dealloc_window(key));
  }
  for (const Key key : owned_by(context, keys_)) note(deregister_region(key));
  for (const Cqn cqn : owned_by(context, cqs_)) note(destroy_cq(cqn));
  for (const Pd pd : owned_by(context, domains_)) note(dealloc_pd(pd));
  if (outcome != Errno::ok) return outcome;
  uars_.free(contexts_.at(context).uar);
  contexts_.erase(context);
  return Errno::ok;
}

Result<Pd> Driver::alloc_pd(ContextId context) {
  const std::scoped_lock lock{mutex_};
  if (!contexts_.contains(context)) return Errno::einval;
  const std::optional<std::uint32_t> number = pds_.allocate();
  if (!number) return Errno::enomem;
  domains_.emplace(Pd{*number}, Domain{context});
  return Pd{*number};
}

Errno Driver::dealloc_pd(Pd pd) {
  const std::scoped_lock lock{mutex_};
  const auto domain = domains_.find(pd);
  if (domain == domains_.end()) return Errno::einval;
  if (domain->second.users != 0) return Errno::ebusy;
  domains_.erase(domain);
  pds_.free(raw(pd));
  return Errno::ok;
}

Result<Driver::Mapping> Driver::map(ContextId context, host::VirtualAddress address,
                                    std::uint64_t length, std::uint64_t iova) {
  const auto host_pages = contexts_.at(context).memory->pin(address, length, host::Pin::writable);
  if (!host_pages) return Errno::efault;
  const verbs::PageLayout layout = verbs::with_largest_pages(*host_pages, iova);
  Mapping mapping{address, length, std::nullopt, layout.log_page_size};
  const Result<MttRun> run = core_.mtts.allocate(layout.pages);
  if (!run) {
    unmap(context, mapping);
    return run.error();
  }
  mapping.mtts = *run;
  return mapping;
}

void Driver::unmap(ContextId context, const Mapping& mapping) {
  if (mapping.mtts) core_.mtts.free(*mapping.mtts);
  if (mapping.pinned_bytes == 0) return;
  contexts_.at(context).memory->unpin(mapping.address, mapping.pinned_bytes);
}

Result<std::uint32_t> Driver::claim(verbs::NumberAllocator& numbers, const IcmTable& table) {
  const std::optional<std::uint32_t> number = numbers.allocate();
  if (!number) return Errno::enomem;
  const Errno mapped = core_.icm.map(table, *number);
  if (mapped == Errno::ok) return *number;
  numbers.free(*number);
  return mapped;
}

// An event for an object that has gone since is dropped.
void Driver::on_event(const Eqe& eqe) {
  const EventCode code = eqe.get<Eqe::code>();
  const bool of_cq = code == EventCode::completion || code == EventCode::cq_error;
  const Cqn cqn = of_cq ? eqe.get<Eqe::cqn>() : Cqn{};
  const Qpn qpn = of_cq ? Qpn{} : eqe.get<Eqe::qpn>();
  const std::optional<ContextId> owner = of_cq ? owner_of(cqn, cqs_) : owner_of(qpn, qps_);
  if (!owner) return;
  verbs::EventSink& sink = *contexts_.at(*owner).events;
  if (code == EventCode::completion) return sink.on_completion_event(cqn);
  if (const auto type = event_of(code)) sink.on_async_event({*type, qpn, cqn});
}

}  // namespace hcasim::mlx4::driver
