#pragma once

#include <cstdint>
#include <functional>

#include "driver_shim/mthca/driver/core.h"
#include "models/mellanox/reports.h"

namespace hcasim::mthca::driver {

// The one EQ, for completions and asynchronous events alike.
class EventQueue {
 public:
  // It runs in the interrupt handler.
  using Handler = std::function<void(const mellanox::Eqe&)>;

  // Throws verbs::Error.
  EventQueue(Core& core, Handler handler);
  EventQueue(const EventQueue&) = delete;
  EventQueue& operator=(const EventQueue&) = delete;

 private:
  void on_interrupt();
  void ring(std::uint8_t command);

  host::Host& host_;
  Handler handler_;
  host::BusAddress buffer_;
  std::uint32_t consumed_ = 0;
};

}  // namespace hcasim::mthca::driver
