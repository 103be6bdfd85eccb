#include "driver_shim/verbs/owners.h"

namespace hcasim::verbs {

Result<ContextId> Owners::open(host::AddressSpace& memory, EventSink* events) {
  const std::optional<std::uint32_t> page = doorbell_pages_.allocate();
  if (!page) return Errno::enomem;
  const ContextId id{contexts_opened_++};
  contexts_.emplace(id, Context{&memory, events, *page});
  return id;
}

void Owners::close(ContextId id) {
  for (const Pd pd : owned_by(id, domains_)) {
    invariant(dealloc_pd(pd) == Errno::ok, "a context's objects go before it does");
  }
  doorbell_pages_.free(context(id).doorbell_page);
  contexts_.erase(id);
}

Result<Pd> Owners::alloc_pd(ContextId id) {
  if (!has(id)) return Errno::einval;
  const std::optional<std::uint32_t> number = pd_numbers_.allocate();
  if (!number) return Errno::enomem;
  domains_.emplace(Pd{*number}, Domain{id});
  return Pd{*number};
}

Errno Owners::dealloc_pd(Pd pd) {
  const auto domain = domains_.find(pd);
  if (domain == domains_.end()) return Errno::einval;
  if (domain->second.users != 0) return Errno::ebusy;
  domains_.erase(domain);
  pd_numbers_.free(raw(pd));
  return Errno::ok;
}

void Owners::tell(ContextId id, const AsyncEvent& event) const {
  if (EventSink* const sink = context(id).events) sink->on_async_event(event);
}

void Owners::tell_all(const AsyncEvent& event) const {
  for (const auto& entry : contexts_) tell(entry.first, event);
}

void Owners::tell_of_completion(ContextId id, Cqn cqn) const {
  if (EventSink* const sink = context(id).events) sink->on_completion_event(cqn);
}

}  // namespace hcasim::verbs
