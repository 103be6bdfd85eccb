#pragma once

#include "models/host/address_space.h"
#include "models/host/config.h"
#include "models/host/pcie.h"
#include "models/host/sparse_memory.h"
#include "sim/simulation.h"

namespace hcasim::host {

// A computer with one slot. Construct it before the card that goes in the slot.
class Host {
 public:
  Host(sim::Simulation& simulation, const PcieConfig& pcie, const CpuCosts& cpu)
      : simulation_{simulation}, pcie_{simulation, pcie, memory_}, cpu_{cpu} {}

  // For interrupt handlers, which have no thread to ask.
  Time now() const { return simulation_.now(); }

  SparseMemory& memory() { return memory_; }
  SimulatedAddressSpace& address_space() { return address_space_; }
  Pcie& pcie() { return pcie_; }
  const CpuCosts& cpu() const { return cpu_; }

 private:
  const sim::Simulation& simulation_;
  SparseMemory memory_;
  SimulatedAddressSpace address_space_{memory_};
  Pcie pcie_;
  CpuCosts cpu_;
};

}  // namespace hcasim::host
