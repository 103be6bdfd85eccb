#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "driver_shim/verbs/cq.h"
#include "driver_shim/verbs/driver.h"
#include "driver_shim/verbs/qp.h"
#include "models/host/host.h"
#include "sim/queue.h"
#include "sim/thread.h"

namespace hcasim::verbs {

// Memory from which the card fetches the pages of a fast registration.
struct PageList {
  host::VirtualAddress address{};
  host::BusAddress bus_address{};
  std::uint32_t capacity = 0;
};

// What ends a Context::wait().
struct WaitSet {
  std::span<Cq* const> cqs;
  WaitMode mode = WaitMode::poll;
  bool async_events = false;
  Time deadline = never;
  std::string_view what = "a completion";  // for the report of a stalled run
};

// One program's use of a card: the provider, and short ways to ask things of the driver.
//
// Calls are made from a sim::Thread. Those that make something throw Error if they cannot; for an
// errno instead, or for the rest of the verbs, call driver(). An absent PD means pd().
class Context : private EventSink {
 public:
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() override;

  Driver& driver() const { return driver_; }
  const DeviceAttributes& attributes() const { return driver_.attributes(); }
  const ContextInfo& info() const { return info_; }
  host::Host& host() const { return host_; }
  host::SimulatedAddressSpace& memory() const { return host_.address_space(); }
  const host::CpuCosts& cpu() const { return host_.cpu(); }

  Pd pd() const { return pd_; }
  Pd alloc_pd();

  // Fresh zeroed memory that starts on a page, registered.
  Region make_region(std::uint64_t length, Access access = Access::local_write,
                     std::optional<Pd> pd = {});
  Region register_region(host::VirtualAddress address, std::uint64_t length, Access access,
                         std::optional<Pd> pd = {});
  // The same memory by its list of pages, so that the key can be invalidated.
  Region register_physical_region(host::VirtualAddress address, std::uint64_t length, Access access,
                                  std::optional<Pd> pd = {});
  Window alloc_window(WindowType type, std::optional<Pd> pd = {});

  Key alloc_fast_region(std::uint32_t max_pages, std::optional<Pd> pd = {});
  PageList alloc_page_list(std::uint32_t capacity);
  // Writes the pages of a range to `list`, for cpu.map_page each. The list must then stay as it is
  // until the card has run the request. The iova is the address. EINVAL: the list is too short.
  Result<FastRegistration> map_pages(const PageList& list, host::VirtualAddress address,
                                     std::uint64_t length, Key key, Access access);

  // The context owns its queues. A new RC or UC QP is in INIT, so that receives can be posted
  // before it is connected. A new UD QP is in RTS.
  Cq& create_cq(std::uint32_t capacity, Timestamps timestamps = Timestamps::off);
  Srq& create_srq(SrqConfig config = {});
  Qp& create_qp(QpConfig config);
  Errno destroy(Cq& cq);
  Errno destroy(Srq& srq);
  Errno destroy(Qp& qp);

  // Returns true once one of the CQs holds a completion or, if asked, an asynchronous event has
  // come; or false at the deadline. It takes nothing from them. By polling it returns at the
  // instant that the CQE lands. By interrupt it arms the CQs, and returns cpu.interrupt after the
  // card's interrupt, unless a completion was there already.
  bool wait(const WaitSet& set);

  // An event arrives cpu.interrupt after its interrupt.
  bool has_async_event() const;
  std::optional<AsyncEvent> take_async_event();
  std::optional<AsyncEvent> wait_for_async_event(Time deadline = never);

  // Notified when a CQE lands or the card raises an event, for waits of other shapes.
  sim::Signal& activity() { return activity_; }

  // The rest is for the provider.
  Observer* observer() const { return driver_.observer(); }
  // Driver::resize_cq(), with a word to the observer first.
  Errno resize_cq(Cqn cqn, std::uint32_t entries, host::VirtualAddress buffer);
  void report_doorbell(DoorbellPage page, std::uint32_t offset, ConstBytes bytes) const;

 protected:
  Context(Driver& driver, host::Host& host);

  // Each asks the driver, and keeps the spec until the queue can be reported.
  Result<Cqn> declare(const CqSpec& spec);
  Result<Srqn> declare(const SrqSpec& spec);
  Result<Qpn> declare(const QpSpec& spec);

  Cq& cq_numbered(Cqn cqn) const { return *cqs_.at(cqn); }
  Srq* find_srq(Srqn srqn) const;
  Qp* find_qp(Qpn qpn) const;
  // For small things that share a page. They are never freed.
  host::VirtualAddress allocate_within_page(std::uint32_t bytes, std::uint32_t alignment);

 private:
  struct PendingEvent {
    AsyncEvent event;
    Time delivered_at;
  };

  virtual Result<std::unique_ptr<Cq>> make_cq(std::uint32_t capacity, Timestamps timestamps) = 0;
  virtual Result<std::unique_ptr<Srq>> make_srq(const SrqConfig& /*config*/) {
    return Errno::eopnotsupp;
  }
  // In RESET. The PD and both CQs are present.
  virtual Result<std::unique_ptr<Qp>> make_qp(const QpConfig& config) = 0;
  virtual void write_page_list(const PageList& list, std::span<const host::BusAddress> pages) = 0;

  void on_completion_event(Cqn cqn) override;
  void on_async_event(const AsyncEvent& event) override;
  Time next_arrival(const WaitSet& set) const;
  bool take_events(const WaitSet& set);
  template <typename Spec>
  Spec take_declared(QueueId queue) {
    return std::get<Spec>(declared_.extract(queue).mapped());
  }

  Driver& driver_;
  host::Host& host_;
  ContextInfo info_;
  SimulatedProgramMemory program_memory_;
  std::map<QueueId, std::variant<CqSpec, SrqSpec, QpSpec>> declared_;
  Pd pd_;
  std::map<Cqn, std::unique_ptr<Cq>> cqs_;
  std::map<Srqn, std::unique_ptr<Srq>> srqs_;
  std::map<Qpn, std::unique_ptr<Qp>> qps_;
  sim::Queue<PendingEvent> async_events_;
  sim::Signal activity_;
  host::VirtualAddress shared_page_{};
  std::uint32_t spare_bytes_ = 0;
  std::vector<host::BusAddress> page_scratch_;
};

}  // namespace hcasim::verbs
