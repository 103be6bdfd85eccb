#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/hca/engine.h"
#include "models/host/pci_function.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4 {

// Decodes the stores to BAR 2. Those that hit no register are ignored.
class Doorbells {
 public:
  explicit Doorbells(hca::Engine& engine) : engine_{engine} {}

  void on_write(const host::MmioWrite& write);
  void reset() { bursts_.clear(); }

 private:
  // A WQE of which a BlueFlame buffer holds the start.
  struct Burst {
    std::uint64_t buffer = 0;  // its offset in the BAR
    Time sent{};
    std::uint32_t filled = 0;
    std::array<std::uint8_t, blueflame_buffer_bytes> bytes{};
  };
  static constexpr std::size_t max_bursts = 16;

  void on_uar_write(const host::MmioWrite& write);
  void on_blueflame_write(const host::MmioWrite& write);
  void extend(std::vector<Burst>::iterator burst, ConstBytes data);
  void abandon(std::vector<Burst>::iterator burst);
  static hca::SendDoorbell doorbell_of(const Burst& burst);

  hca::Engine& engine_;
  std::vector<Burst> bursts_;  // oldest first
};

}  // namespace hcasim::mlx4
