#pragma once

#include "models/host/address_space.h"
#include "models/host/config.h"
#include "models/host/pcie.h"
#include "models/host/sparse_memory.h"
#include "sim/probe.h"
#include "sim/simulation.h"
#include "sim/thread.h"

namespace hcasim::host {

enum class CpuTask : std::uint8_t {
  post_send,
  doorbell,
  post_receive,
  poll,
  interrupt,
  map_pages,
  protocol
};

// A thread has begun something that keeps its CPU until `end`.
struct CpuBusy {
  CpuTask task;
  Time end;
};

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

  // The calling thread pays for `task`.
  void spend(CpuTask task, Time cost) const {
    note_busy(task, cost);
    sim::sleep_for(cost);
  }
  // Only tells observers, for a cost that is paid as a delay.
  void note_busy(CpuTask task, Time cost) const { cpu_busy_.emit({task, now() + cost}); }
  sim::Probe<CpuBusy>& cpu_busy() { return cpu_busy_; }

 private:
  const sim::Simulation& simulation_;
  SparseMemory memory_;
  SimulatedAddressSpace address_space_{memory_};
  Pcie pcie_;
  CpuCosts cpu_;
  sim::Probe<CpuBusy> cpu_busy_;
};

}  // namespace hcasim::host
