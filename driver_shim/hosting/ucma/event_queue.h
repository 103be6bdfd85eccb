#pragma once

#include <algorithm>
#include <deque>
#include <iterator>
#include <optional>

#include "driver_shim/hosting/device_file.h"
#include "driver_shim/hosting/ucma/transport.h"

namespace hcasim::hosting::ucma {

struct QueuedEvent {
  Event event;
  std::uint32_t id = 0;                  // of a request, the listener's
  std::optional<std::uint32_t> request;  // the ID that a request has made
  std::optional<std::uint32_t> join;
};

// The events of one open file, which is readable while there are any.
class EventQueue {
 public:
  explicit EventQueue(FileServices& services) : services_{services} {}

  bool empty() const { return events_.empty(); }
  const QueuedEvent& front() const { return events_.front(); }

  void push(const QueuedEvent& event) {
    events_.push_back(event);
    if (events_.size() == 1) services_.set_readable(true);
  }

  void pop() {
    events_.pop_front();
    if (events_.empty()) services_.set_readable(false);
  }

  template <typename Predicate>
  std::deque<QueuedEvent> take_if(Predicate matches) {
    std::deque<QueuedEvent> taken;
    std::ranges::copy_if(events_, std::back_inserter(taken), matches);
    if (std::erase_if(events_, matches) != 0 && events_.empty()) services_.set_readable(false);
    return taken;
  }

 private:
  FileServices& services_;
  std::deque<QueuedEvent> events_;
};

}  // namespace hcasim::hosting::ucma
