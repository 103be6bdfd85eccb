#pragma once

#include <map>
#include <span>
#include <variant>

#include "driver_shim/hosting/provider_call.h"
#include "driver_shim/hosting/tap/structures.h"
#include "driver_shim/verbs/observer.h"

namespace hcasim::hosting::tap {

class Context;

// A card may give a QP's number out again before its last owner has reported the destruction.
using QpOwners = std::map<verbs::Qpn, const Context*>;

// Tells a card's observer what one context's provider does. It joins what the provider has asked
// of the kernel to what the preload library reports once the verb has returned.
class Context {
 public:
  using Queue = std::variant<verbs::CqInfo, verbs::SrqInfo, verbs::QpInfo>;

  // All three must outlive it.
  Context(verbs::Observer& observer, QpOwners& owners, const ObservedMemory& memory,
          const verbs::ContextInfo& info);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() = default;

  // From the kernel's side.
  // `extent` is as ProviderAbi gives it.
  void made(std::uint32_t handle, const Queue& queue, std::uint64_t extent = 0);
  void resizing(std::uint32_t handle, const verbs::CqSpec& spec);
  void removed(std::uint32_t handle);
  void close();

  // From the program's side. A call begins before its doorbells.
  void began(const protocol::ProviderCall& call);
  void doorbell(verbs::DoorbellPage page, std::uint32_t offset, ConstBytes bytes);
  // Gives the queue's memory if the call has made or moved it.
  std::optional<protocol::QueueMemory> ended(const protocol::ProviderCall& call,
                                             std::span<const verbs::Step> steps);

 private:
  template <typename Kind>
  Kind* find(std::uint32_t handle);
  std::optional<verbs::QueueId> posted_queue(const protocol::ProviderCall& call);

  std::optional<protocol::QueueMemory> created(const protocol::ProviderCall& call);
  protocol::QueueMemory announce(verbs::CqInfo& cq, const protocol::ProviderCall& call);
  protocol::QueueMemory announce(verbs::SrqInfo& srq, const protocol::ProviderCall& call);
  protocol::QueueMemory announce(verbs::QpInfo& qp, const protocol::ProviderCall& call);
  protocol::QueueMemory memory_of(const verbs::CqInfo& cq) const;
  std::optional<protocol::QueueMemory> resized(const protocol::ProviderCall& call);
  void reset_or_destroyed(const protocol::ProviderCall& call);

  void posted(const protocol::ProviderCall& call, const verbs::Trace& trace);
  void polled(const protocol::ProviderCall& call, const verbs::Trace& trace);
  void armed(const protocol::ProviderCall& call, const verbs::Trace& trace);

  verbs::Observer& observer_;
  QpOwners& owners_;
  const ObservedMemory& memory_;
  verbs::ContextInfo info_;
  // These three are by handle.
  std::map<std::uint32_t, std::pair<Queue, std::uint64_t>> unreported_;
  std::map<std::uint32_t, Queue> queues_;
  std::map<std::uint32_t, verbs::CqSpec> resizes_;
  AddressHandles address_handles_;
};

}  // namespace hcasim::hosting::tap
