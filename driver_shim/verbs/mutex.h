#pragma once

#include "sim/thread.h"

namespace hcasim::verbs {

// For std::scoped_lock, between simulated threads.
class Mutex {
 public:
  void lock() {
    released_.wait_for("the driver's lock", [this] { return !held_; });
    held_ = true;
  }
  void unlock() {
    held_ = false;
    released_.notify();
  }

 private:
  bool held_ = false;
  sim::Signal released_;
};

}  // namespace hcasim::verbs
