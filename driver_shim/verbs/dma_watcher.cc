#include "driver_shim/verbs/dma_watcher.h"

namespace hcasim::verbs {
namespace {

std::uint64_t bus_page(host::VirtualAddress address) {
  return raw(host::SimulatedAddressSpace::translate(address)) / host::page_size;
}

}  // namespace

DmaWatcher::DmaWatcher(host::Host& host) {
  host.pcie().written().attach([this](const host::DmaWritten& write) {
    const Callback* const callback = callbacks_.find(raw(write.address) / host::page_size);
    if (callback != nullptr) (*callback)(write.time);
  });
}

void DmaWatcher::watch(host::VirtualAddress buffer, std::uint64_t length,
                       const Callback& callback) {
  for (std::uint64_t offset = 0; offset < length; offset += host::page_size) {
    callbacks_[bus_page(buffer + offset)] = callback;
  }
}

void DmaWatcher::unwatch(host::VirtualAddress buffer, std::uint64_t length) {
  for (std::uint64_t offset = 0; offset < length; offset += host::page_size) {
    callbacks_.erase(bus_page(buffer + offset));
  }
}

}  // namespace hcasim::verbs
