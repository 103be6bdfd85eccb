#pragma once

#include <dlfcn.h>

#include <atomic>

namespace hcasim::hosting::preload {

// Looked up on first use, since a hook can run before any constructor.
inline void* next_symbol(std::atomic<void*>& cached, const char* name) {
  void* symbol = cached.load(std::memory_order_relaxed);
  if (symbol == nullptr) {
    symbol = dlsym(RTLD_NEXT, name);
    cached.store(symbol, std::memory_order_relaxed);
  }
  return symbol;
}

}  // namespace hcasim::hosting::preload

// The function that `name` would be without this library.
#define HCASIM_NEXT(name)                                        \
  (reinterpret_cast<decltype(&::name)>([] {                      \
    static constinit std::atomic<void*> cached = nullptr;        \
    return hcasim::hosting::preload::next_symbol(cached, #name); \
  }()))

// Puts `hook`, an extern "C" function, in the place of `name`. Hooks have names of their own so
// that one can serve several symbols, and need not repeat the attributes in the C library's
// headers.
#define HCASIM_INTERPOSE(name, hook) \
  extern "C" [[gnu::visibility("default"), gnu::alias(#hook)]] decltype(hook) as##name asm(#name)
