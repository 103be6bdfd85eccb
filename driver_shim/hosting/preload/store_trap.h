#pragma once

// Device pages are read-only, so a store to one faults. Each of these is false for a signal that
// has another cause.

#include <ucontext.h>

namespace hcasim::hosting::preload {

// Takes the store from the instruction. One that is not understood is stepped over instead.
bool on_store_fault(const void* address, ucontext_t& context);

bool on_store_step(ucontext_t& context);

}  // namespace hcasim::hosting::preload
