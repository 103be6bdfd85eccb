#pragma once

#include <cstdint>

#include "models/host/pcie.h"
#include "models/mlx4/firmware/command_set.h"
#include "sim/simulation.h"
#include "sim/stage.h"

namespace hcasim::mlx4 {

// The processor behind the HCR. It runs one command at a time, and adds the time and the DMA.
class Firmware final : private sim::Stage {
 public:
  Firmware(sim::Simulation& simulation, const hca::Config& config, host::Pcie& pcie,
           const fabric::Port& port, Icm& icm, hca::Engine& engine);

  const Hcr& hcr() const { return hcr_; }
  // Ignored while a command runs.
  void write_hcr(std::uint32_t offset, ConstBytes word);
  // Back to power-on. A command under way is forgotten.
  void reset();

 private:
  // What happens next. A new ring takes `find_page` and `mark_page` for each 4 KiB.
  enum class Step { read_input, execute, find_page, mark_page, adopt_ring, write_output, report };

  void tick(Time now) override;
  Time next_wake() const override { return due_; }
  void plan(Step step, Time due);

  void read_input(Time now);
  Time time_for(CommandOpcode opcode) const;
  void execute();
  Time retry_time() const;
  void find_page(Time now);
  void mark_page(Time now);
  void adopt_ring();
  void refuse_ring(CommandStatus status, Time now);
  void write_output(Time now);
  void report();

  sim::Simulation& simulation_;
  host::Pcie& pcie_;
  const Icm& icm_;
  hca::Engine& engine_;
  hca::Config config_;
  CommandSet commands_;
  Hcr hcr_;

  Step step_ = Step::read_input;
  Time due_ = never;
  sim::BufferRef mailbox_;
  Command command_;
  Reply reply_;
  hca::Ring ring_;
  std::uint64_t ring_bytes_marked_ = 0;
};

}  // namespace hcasim::mlx4
