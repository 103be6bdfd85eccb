#pragma once

#include <cstdint>
#include <functional>

#include "models/host/host.h"
#include "sim/number_map.h"

namespace hcasim::verbs {

// Tells providers when the card writes to their buffers, so that polling costs no events.
class DmaWatcher {
 public:
  using Callback = std::function<void(Time now)>;

  explicit DmaWatcher(host::Host& host);
  DmaWatcher(const DmaWatcher&) = delete;
  DmaWatcher& operator=(const DmaWatcher&) = delete;

  // A buffer is whole pages of the host's own address space.
  void watch(host::VirtualAddress buffer, std::uint64_t length, const Callback& callback);
  void unwatch(host::VirtualAddress buffer, std::uint64_t length);

 private:
  sim::NumberMap<std::uint64_t, Callback> callbacks_;  // by the page's number on the bus
};

}  // namespace hcasim::verbs
