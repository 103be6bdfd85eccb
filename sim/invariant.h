#pragma once

namespace hcasim {

[[noreturn]] void broken_invariant(const char* what);

// Stops the run, in release builds too. For hcasim's own mistakes, never for bad input.
inline void invariant(bool holds, const char* what) {
  if (!holds) [[unlikely]] {
    broken_invariant(what);
  }
}

}  // namespace hcasim
