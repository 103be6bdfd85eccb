#pragma once

// Records the order of a provider's accesses to a queue, along with its MMIO stores and barriers.
// The queue's pages are protected during the call, and each instruction that faults is stepped.

#include <ucontext.h>

#include <span>

#include "driver_shim/hosting/provider_call.h"

namespace hcasim::hosting::preload {

// Whether the user has asked for it. It needs traps.
bool watches_order();

// Whether the library that holds this code was built with barrier_hooks.h.
bool has_barrier_hooks(const void* code);

// One thread at a time. Loads are seen only from the rings.
void begin_trace(const protocol::QueueMemory& memory, bool with_loads);
// The steps last until the next trace. There are none if there were too many.
std::span<const protocol::Step> finish_trace();

void trace_mmio_store(std::uint64_t offset, std::uint64_t value, std::size_t size);

// Each is false for a signal that has another cause.
bool on_queue_fault(const void* address, ucontext_t& context);
bool on_queue_step(ucontext_t& context);

}  // namespace hcasim::hosting::preload
