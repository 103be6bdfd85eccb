#pragma once

#include <cstdint>
#include <optional>

#include "fabric/config.h"
#include "models/hca/engine.h"
#include "models/host/pci_function.h"
#include "models/host/sparse_memory.h"
#include "models/mthca/doorbells.h"
#include "models/mthca/formats.h"

namespace hcasim::mthca {

// An InfiniHost with one port. Work reaches it as bytes, through its BARs and host memory.
// Commands do not: the driver gives them to the engine and the tables as typed values.
class Card final : public host::PciFunction {
 public:
  // Plugs itself into `pcie`.
  Card(sim::Simulation& simulation, const hca::Config& config, host::Pcie& pcie, fabric::Port& port,
       Chip chip);
  Card(const Card&) = delete;
  Card& operator=(const Card&) = delete;

  Chip chip() const { return chip_; }
  const fabric::Port& port() const { return port_; }
  Time command_time() const { return command_time_; }
  hca::Engine& engine() { return engine_; }
  // Tavor's have a base from the start.
  Tables& tables() { return tables_; }

  void on_write(const host::MmioWrite& write) override;
  void on_read(std::uint32_t bar, std::uint64_t offset, Bytes into) override;

 private:
  std::optional<host::BusAddress> in_own_memory(std::uint32_t bar, std::uint64_t offset,
                                                std::size_t size) const;

  Chip chip_;
  const fabric::Port& port_;
  host::SparseMemory own_memory_;
  Tables tables_;
  Formats formats_;
  hca::Engine engine_;
  Doorbells doorbells_;
  Time command_time_;
};

}  // namespace hcasim::mthca
