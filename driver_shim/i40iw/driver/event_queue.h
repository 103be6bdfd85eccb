#pragma once

#include <cstdint>
#include <functional>

#include "driver_shim/i40iw/driver/core.h"

namespace hcasim::i40iw::driver {

// Each has the interrupt vector of the same number.
inline constexpr hca::Eqn async_events{0};
inline constexpr hca::Eqn completion_events{1};

// The AEQ or the CEQ. The handler is called from the interrupt, with each new entry.
template <typename Entry>
class EventQueue {
 public:
  using Handler = std::function<void(const Entry&)>;

  EventQueue(Core& core, hca::Eqn eqn, Handler handler);
  EventQueue(const EventQueue&) = delete;
  EventQueue& operator=(const EventQueue&) = delete;

 private:
  static constexpr std::uint32_t entries = 1024;

  void on_interrupt();

  host::Host& host_;
  hca::Eqn eqn_;
  Handler handler_;
  host::BusAddress buffer_;
  std::uint32_t consumed_ = 0;
};

}  // namespace hcasim::i40iw::driver
