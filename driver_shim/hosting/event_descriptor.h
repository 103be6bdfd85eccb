#pragma once

#include <cstddef>
#include <functional>

#include "sim/bytes.h"

namespace hcasim::hosting {

// The kernel's end of a descriptor that a program reads and polls. No call blocks, so interrupt
// handlers may use it.
class EventDescriptor {
 public:
  virtual ~EventDescriptor() = default;

  // There is no limit to how many wait.
  virtual void push(ConstBytes record) = 0;
  // Removes the unread records that `matches` accepts, and returns how many there were.
  virtual std::size_t take_back(const std::function<bool(ConstBytes record)>& matches) = 0;
};

}  // namespace hcasim::hosting
