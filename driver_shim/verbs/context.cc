#include "driver_shim/verbs/context.h"

#include <algorithm>
#include <utility>

#include "driver_shim/verbs/page_layout.h"
#include "models/host/pages.h"

namespace hcasim::verbs {
namespace {

constexpr std::uint32_t page_list_entry_bytes = 8;
constexpr std::uint32_t page_list_alignment = 64;

}  // namespace

Context::Context(Driver& driver, host::Host& host)
    : driver_{driver},
      host_{host},
      info_{require(driver.open_context(host.address_space(), *this), "open a context")},
      program_memory_{host.address_space()},
      pd_{alloc_pd()} {
  if (observer() != nullptr) observer()->context_opened(info_, program_memory_);
}

Context::~Context() = default;

Pd Context::alloc_pd() { return require(driver_.alloc_pd(info_.id), "allocate a PD"); }

Region Context::make_region(std::uint64_t length, Access access, std::optional<Pd> pd) {
  return register_region(memory().allocate(length), length, access, pd);
}

Region Context::register_region(host::VirtualAddress address, std::uint64_t length, Access access,
                                std::optional<Pd> pd) {
  const RegionSpec spec{pd.value_or(pd_), address, length, raw(address), access};
  return {require(driver_.register_region(spec), "register a region"), spec.pd, address, length};
}

Region Context::register_physical_region(host::VirtualAddress address, std::uint64_t length,
                                         Access access, std::optional<Pd> pd) {
  constexpr std::string_view action = "register a physical region";
  const auto pages = memory().pin(address, length, host::Pin::writable);
  if (!pages) throw Error{Errno::efault, action};
  const PhysicalRegionSpec spec{pd.value_or(pd_), *pages,       log_host_page_size,
                                length,           raw(address), access};
  return {require(driver_.register_physical_region(spec), action), spec.pd, address, length};
}

Window Context::alloc_window(WindowType type, std::optional<Pd> pd) {
  const Pd domain = pd.value_or(pd_);
  return {require(driver_.alloc_window(domain, type), "allocate a window"), type, domain};
}

Key Context::alloc_fast_region(std::uint32_t max_pages, std::optional<Pd> pd) {
  return require(driver_.alloc_fast_region(pd.value_or(pd_), max_pages),
                 "allocate a fast-register region");
}

// The card reads a list by bus address, so it may not leave its page.
PageList Context::alloc_page_list(std::uint32_t capacity) {
  if (capacity > host::page_size / page_list_entry_bytes) {
    throw Error{Errno::einval, "allocate a page list that is longer than a page"};
  }
  const std::uint32_t bytes = std::max(capacity, 1U) * page_list_entry_bytes;
  const host::VirtualAddress address = allocate_within_page(bytes, page_list_alignment);
  return {address, host::SimulatedAddressSpace::translate(address), capacity};
}

host::VirtualAddress Context::allocate_within_page(std::uint32_t bytes, std::uint32_t alignment) {
  if (bytes > spare_bytes_) {
    shared_page_ = memory().allocate(host::page_size);
    spare_bytes_ = host::page_size;
  }
  spare_bytes_ = (spare_bytes_ - bytes) / alignment * alignment;
  return shared_page_ + spare_bytes_;
}

Result<FastRegistration> Context::map_pages(const PageList& list, host::VirtualAddress address,
                                            std::uint64_t length, Key key, Access access) {
  const std::uint32_t offset = host::offset_in_page(address);
  const std::uint64_t room = std::uint64_t{list.capacity} * host::page_size;
  if (length > room || host::pages_for(offset + length) > list.capacity) return Errno::einval;

  page_scratch_.clear();
  for (std::uint64_t page = 0; page < host::pages_for(offset + length); ++page) {
    const host::VirtualAddress start{raw(address) - offset + page * host::page_size};
    page_scratch_.push_back(host::SimulatedAddressSpace::translate(start));
  }
  write_page_list(list, page_scratch_);
  host().spend(host::CpuTask::map_pages,
               cpu().map_page * static_cast<std::int64_t>(page_scratch_.size()));
  return FastRegistration{key, access, list.bus_address, raw(address), length, log_host_page_size};
}

Result<Cqn> Context::declare(const CqSpec& spec) {
  const Result<Cqn> cqn = driver_.create_cq(spec);
  if (cqn) declared_.insert_or_assign(completion_queue(*cqn), spec);
  return cqn;
}

Result<Srqn> Context::declare(const SrqSpec& spec) {
  const Result<Srqn> srqn = driver_.create_srq(spec);
  if (srqn) declared_.insert_or_assign(shared_queue(*srqn), spec);
  return srqn;
}

Result<Qpn> Context::declare(const QpSpec& spec) {
  const Result<Qpn> qpn = driver_.create_qp(spec);
  if (qpn) declared_.insert_or_assign(send_queue(*qpn), spec);
  return qpn;
}

Errno Context::resize_cq(Cqn cqn, std::uint32_t entries, host::VirtualAddress buffer) {
  if (observer() != nullptr) observer()->cq_resizing(cqn, entries, buffer);
  return driver_.resize_cq(cqn, entries, buffer);
}

void Context::report_doorbell(DoorbellPage page, std::uint32_t offset, ConstBytes bytes) const {
  if (observer() != nullptr) observer()->doorbell({info_.id, page, offset, bytes});
}

Cq& Context::create_cq(std::uint32_t capacity, Timestamps timestamps) {
  std::unique_ptr<Cq> cq = require(make_cq(capacity, timestamps), "create a CQ");
  const Cqn cqn = cq->number();
  const auto spec = take_declared<CqSpec>(completion_queue(cqn));
  if (observer() != nullptr)
    observer()->cq_created({info_.id, cqn, spec, capacity, cq->arm_record()});
  return *(cqs_[cqn] = std::move(cq));
}

Srq& Context::create_srq(SrqConfig config) {
  if (!config.pd) config.pd = pd_;
  std::unique_ptr<Srq> srq = require(make_srq(config), "create an SRQ");
  const Srqn srqn = srq->number();
  const auto spec = take_declared<SrqSpec>(shared_queue(srqn));
  if (observer() != nullptr)
    observer()->srq_created({info_.id, srqn, spec, srq->room(), srq->max_sges()});
  return *(srqs_[srqn] = std::move(srq));
}

Qp& Context::create_qp(QpConfig config) {
  if (config.send_cq == nullptr) throw Error{Errno::einval, "create a QP without a CQ"};
  if (config.receive_cq == nullptr) config.receive_cq = config.send_cq;
  if (!config.pd) config.pd = pd_;
  std::unique_ptr<Qp> made = require(make_qp(config), "create a QP");
  const Qpn qpn = made->number();
  Qp& qp = *(qps_[qpn] = std::move(made));
  const auto spec = take_declared<QpSpec>(send_queue(qpn));
  if (observer() != nullptr) {
    observer()->qp_created({info_.id, qpn, spec, qp.capacity(), spec.signal_all, qp.send_record()});
  }

  require(qp.modify(initial(config.service, config.access, config.qkey)), "initialise a QP");
  if (config.service == Service::ud) require(qp.connect({}, {}), "start a UD QP");
  return qp;
}

Errno Context::destroy(Cq& cq) {
  const Cqn cqn = cq.number();
  const Errno outcome = driver_.destroy_cq(cqn);
  if (outcome != Errno::ok) return outcome;
  if (observer() != nullptr) observer()->cq_destroyed(cqn);
  cq.release_memory();
  cqs_.erase(cqn);
  return outcome;
}

Errno Context::destroy(Srq& srq) {
  const Srqn srqn = srq.number();
  const Errno outcome = driver_.destroy_srq(srqn);
  if (outcome != Errno::ok) return outcome;
  srq.release_memory();
  if (observer() != nullptr) observer()->srq_destroyed(srqn);
  srqs_.erase(srqn);
  return outcome;
}

Errno Context::destroy(Qp& qp) {
  const Qpn qpn = qp.number();
  const Errno outcome = driver_.destroy_qp(qpn);
  if (outcome != Errno::ok) return outcome;
  qp.reset_queues();
  if (observer() != nullptr) observer()->qp_destroyed(qpn);
  qp.release_memory();
  qps_.erase(qpn);
  return outcome;
}

Srq* Context::find_srq(Srqn srqn) const {
  const auto found = srqs_.find(srqn);
  return found == srqs_.end() ? nullptr : found->second.get();
}

Qp* Context::find_qp(Qpn qpn) const {
  const auto found = qps_.find(qpn);
  return found == qps_.end() ? nullptr : found->second.get();
}

bool Context::wait(const WaitSet& set) {
  const auto any_completion = [&] { return std::ranges::any_of(set.cqs, &Cq::has_completion); };
  if (any_completion() || (set.async_events && has_async_event())) return true;
  if (set.mode == WaitMode::interrupt) {
    for (Cq* cq : set.cqs) cq->prepare_to_sleep();
  }
  while (true) {
    const Time arrival = next_arrival(set);
    const auto news = [&] {
      return (set.mode == WaitMode::poll && any_completion()) || next_arrival(set) != arrival;
    };
    activity_.wait_for(set.what, news, std::min(arrival, set.deadline));
    if (set.async_events && has_async_event()) return true;
    const bool woken = set.mode == WaitMode::poll || take_events(set);
    if (woken && any_completion()) return true;
    if (sim::now() >= set.deadline) return false;
  }
}

// When the first interrupt that matters to the set reaches its waiter.
Time Context::next_arrival(const WaitSet& set) const {
  Time first = never;
  if (set.async_events && !async_events_.empty()) first = async_events_.front().delivered_at;
  if (set.mode == WaitMode::poll) return first;
  for (const Cq* cq : set.cqs) first = std::min(first, cq->event_at_);
  return first;
}

// An event may find its CQ empty, if the completion was polled first. The CQ is then armed again.
bool Context::take_events(const WaitSet& set) {
  bool any = false;
  for (Cq* cq : set.cqs) {
    if (cq->event_at_ > sim::now()) continue;
    any = true;
    cq->event_at_ = never;
    if (!cq->has_completion()) cq->prepare_to_sleep();
  }
  return any;
}

bool Context::has_async_event() const {
  return !async_events_.empty() && async_events_.front().delivered_at <= sim::now();
}

std::optional<AsyncEvent> Context::take_async_event() {
  if (!has_async_event()) return std::nullopt;
  const AsyncEvent event = async_events_.front().event;
  async_events_.pop();
  return event;
}

std::optional<AsyncEvent> Context::wait_for_async_event(Time deadline) {
  wait({.async_events = true, .deadline = deadline, .what = "an asynchronous event"});
  return take_async_event();
}

void Context::on_completion_event(Cqn cqn) {
  const auto found = cqs_.find(cqn);
  if (found == cqs_.end()) return;
  host_.note_busy(host::CpuTask::interrupt, cpu().interrupt);
  found->second->on_event(host_.now() + cpu().interrupt);
  activity_.notify();
}

void Context::on_async_event(const AsyncEvent& event) {
  async_events_.push({event, host_.now() + cpu().interrupt});
  activity_.notify();
}

}  // namespace hcasim::verbs
