#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "models/hca/stages/pipeline_stage.h"

namespace hcasim::hca {

// Brings about the faults that have a time.
class FaultStage final : public PipelineStage {
 public:
  explicit FaultStage(Core& core) : PipelineStage{core, Block::timers, Role::timer} {}

  // See Engine::arm_faults().
  void arm(std::span<const Fault> faults);
  bool has_more_to_do() const { return !plan_.empty(); }

  bool card_has_failed() const { return chip_.failed; }
  void revive_card() { chip_.failed = false; }

 private:
  enum class Change : std::uint8_t { port_down, port_up, fatal_error };

  void tick(Time now) override;
  Time next_wake() const override { return plan_.empty() ? never : plan_.begin()->first; }

  void plan(Time from, Time delay, Change change);
  void set_link(bool up);
  void fail_card();

  std::multimap<Time, Change> plan_;
  std::uint32_t outages_ = 0;  // they may overlap
};

}  // namespace hcasim::hca
