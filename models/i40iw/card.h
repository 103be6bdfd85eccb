#pragma once

#include <cstdint>

#include "models/hca/config.h"
#include "models/hca/engine.h"
#include "models/host/pci_function.h"
#include "models/i40iw/formats.h"

namespace hcasim::i40iw {

// An X722 with one Ethernet port. Doorbells, WQEs, CQEs and events are bytes. Commands are not:
// the driver calls the engine, between fetch_command() and complete_command().
class Card final : public host::PciFunction {
 public:
  // Plugs itself into `pcie`.
  Card(sim::Simulation& simulation, const hca::Config& config, host::Pcie& pcie,
       fabric::Port& port);

  hca::Engine& engine() { return engine_; }
  const hca::Engine& engine() const { return engine_; }
  const hca::Config& config() const { return config_; }
  hca::Lid lid() const { return lid_; }
  std::uint64_t mac_address() const;

  void start(const HostTables& tables) { formats_.use(tables); }
  // Returns when the card has read a command and spent its cycles on it.
  Time fetch_command(host::BusAddress queue);
  // Returns when the host has the command's completion, and so all that the card wrote before it.
  Time complete_command(host::BusAddress queue);

  void on_write(const host::MmioWrite& write) override;
  void on_read(std::uint32_t bar, std::uint64_t offset, Bytes into) override;

 private:
  sim::Simulation& simulation_;
  hca::Config config_;
  host::Pcie& pcie_;
  hca::Lid lid_;
  Formats formats_;
  hca::Engine engine_;
};

}  // namespace hcasim::i40iw
