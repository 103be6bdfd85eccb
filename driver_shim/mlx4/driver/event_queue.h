#pragma once

#include <cstdint>
#include <functional>

#include "driver_shim/mlx4/driver/commands.h"
#include "driver_shim/mlx4/driver/icm.h"

namespace hcasim::mlx4::driver {

// An EQ and its interrupt handler.
class EventQueue {
 public:
  using Handler = std::function<void(const Eqe& eqe)>;

  // Gives the queue to the card, armed. Throws verbs::Error.
  EventQueue(host::Host& host, Commands& commands, MttTable& mtts, hca::Eqn eqn,
             std::uint32_t entry_bytes, Handler handler);
  EventQueue(const EventQueue&) = delete;
  EventQueue& operator=(const EventQueue&) = delete;

  hca::Eqn number() const { return eqn_; }

 private:
  // The handler drains the queue at once, so it holds only what comes in a PCIe round trip.
  static constexpr std::uint8_t log_entries = 8;
  static constexpr std::uint32_t entries = 1U << log_entries;
  static constexpr std::uint8_t vector = 0;

  void on_interrupt();
  void arm();

  host::Host& host_;
  hca::Eqn eqn_;
  std::uint32_t entry_bytes_;
  Handler handler_;
  host::BusAddress buffer_;
  std::uint32_t consumed_ = 0;
};

}  // namespace hcasim::mlx4::driver
