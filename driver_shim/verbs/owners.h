#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "driver_shim/verbs/allocators.h"
#include "driver_shim/verbs/driver.h"

namespace hcasim::verbs {

// A driver's contexts and PDs: what its other objects belong to. No card needs to hear of them.
class Owners {
 public:
  struct Context {
    host::AddressSpace* memory;
    EventSink* events;  // none for the driver's own
    std::uint32_t doorbell_page;
  };

  Owners(NumberAllocator doorbell_pages, NumberAllocator pds)
      : doorbell_pages_{std::move(doorbell_pages)}, pd_numbers_{std::move(pds)} {}

  Result<ContextId> open(host::AddressSpace& memory, EventSink* events);
  // Frees its PDs too, which nothing may use any more.
  void close(ContextId id);
  bool has(ContextId id) const { return contexts_.contains(id); }
  const Context& context(ContextId id) const { return contexts_.at(id); }

  Result<Pd> alloc_pd(ContextId id);
  Errno dealloc_pd(Pd pd);
  bool has(Pd pd) const { return domains_.contains(pd); }
  ContextId owner_of(Pd pd) const { return domains_.at(pd).context; }
  host::AddressSpace& memory_of(Pd pd) const { return *context(owner_of(pd)).memory; }
  void hold(Pd pd) { ++domains_.at(pd).users; }
  void release(Pd pd) { --domains_.at(pd).users; }

  void tell(ContextId id, const AsyncEvent& event) const;
  void tell_all(const AsyncEvent& event) const;
  void tell_of_completion(ContextId id, Cqn cqn) const;

 private:
  struct Domain {
    ContextId context;
    std::uint32_t users = 0;
  };

  NumberAllocator doorbell_pages_;
  NumberAllocator pd_numbers_;
  std::map<ContextId, Context> contexts_;
  std::map<Pd, Domain> domains_;
  std::uint32_t contexts_opened_ = 0;
};

// The names of a context's objects, in a table whose records have a `context`.
template <typename Name, typename Record>
std::vector<Name> owned_by(ContextId context, const std::map<Name, Record>& objects) {
  std::vector<Name> owned;
  for (const auto& [name, record] : objects) {
    if (record.context == context) owned.push_back(name);
  }
  return owned;
}

template <typename Name, typename Record>
std::optional<ContextId> owner_in(const std::map<Name, Record>& objects, Name name) {
  const auto found = objects.find(name);
  return found == objects.end() ? std::nullopt : std::optional{found->second.context};
}

}  // namespace hcasim::verbs
