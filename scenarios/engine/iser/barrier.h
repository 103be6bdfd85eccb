#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "sim/thread.h"

namespace hcasim::scenarios::iser {

// Where a number of threads meet, as often as they like.
class Barrier {
 public:
  explicit Barrier(std::size_t threads) : threads_{threads} {}

  // The last to arrive runs `action`, and then all go on. A stalled run prints `what`.
  template <typename Action>
  void meet(std::string_view what, Action action) {
    const std::uint64_t meeting = meetings_;
    if (++arrived_ < threads_) {
      parted_.wait_for(what, [&] { return meetings_ != meeting; });
      return;
    }
    action();
    arrived_ = 0;
    ++meetings_;
    parted_.notify();
  }

 private:
  std::size_t threads_;
  std::size_t arrived_ = 0;
  std::uint64_t meetings_ = 0;
  sim::Signal parted_;
};

}  // namespace hcasim::scenarios::iser
