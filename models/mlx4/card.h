#pragma once

#include <cstdint>
#include <memory>

#include "models/hca/config.h"
#include "models/hca/engine.h"
#include "models/host/pci_function.h"

namespace hcasim::mlx4 {

// A ConnectX-3 with one InfiniBand port. It turns the bytes that reach its BARs into operations
// of its engine.
class Card final : public host::PciFunction {
 public:
  // Plugs itself into `pcie`.
  Card(sim::Simulation& simulation, const hca::Config& config, host::Pcie& pcie,
       fabric::Port& port);
  Card(const Card&) = delete;
  Card& operator=(const Card&) = delete;
  ~Card() override;

  // For observers, and for injecting faults.
  hca::Engine& engine();
  const hca::Engine& engine() const;

  void on_write(const host::MmioWrite& write) override;
  void on_read(std::uint32_t bar, std::uint64_t offset, Bytes into) override;

 private:
  struct Parts;

  void write_control(std::uint64_t offset, ConstBytes word);
  void read_control(std::uint64_t offset, Bytes word);

  sim::Simulation& simulation_;
  std::unique_ptr<Parts> parts_;
  bool owned_ = false;
};

}  // namespace hcasim::mlx4
