#include "models/hca/stages/fault_stage.h"

#include <utility>

#include "models/hca/qp_commands.h"

namespace hcasim::hca {

void FaultStage::arm(std::span<const Fault> faults) {
  const Time now = chip_.now();
  core_.request_faults.clear();
  core_.requests_taken = {};
  for (const Fault& fault : faults) {
    if (const auto* request = std::get_if<WorkRequestFault>(&fault)) {
      core_.request_faults.push_back(*request);
    } else if (const auto* down = std::get_if<PortDownFault>(&fault)) {
      plan(now, down->at, Change::port_down);
      if (down->at < never - now) plan(now + down->at, down->duration, Change::port_up);
    } else {
      plan(now, std::get<FatalFault>(fault).at, Change::fatal_error);
    }
  }
  wake();
}

void FaultStage::plan(Time from, Time delay, Change change) {
  if (delay < never - from) plan_.emplace(from + delay, change);
}

void FaultStage::tick(Time now) {
  while (next_wake() <= now) {
    const Change change = plan_.extract(plan_.begin()).mapped();
    if (change == Change::port_down && outages_++ == 0) set_link(false);
    if (change == Change::port_up && --outages_ == 0) set_link(true);
    if (change == Change::fatal_error) fail_card();
  }
}

void FaultStage::set_link(bool up) {
  constexpr std::uint32_t port = 1;
  chip_.link_up = up;
  if (!up) chip_.counters.add(Counter::link_downed);
  if (chip_.failed) return;
  core_.raise({.event = AsyncEvent{up ? EventType::port_active : EventType::port_err, port}});
}

// Nothing is flushed: the work that the card had is simply lost.
void FaultStage::fail_card() {
  if (std::exchange(chip_.failed, true)) return;
  reset_all_qps(core_);
  core_.raise({.event = AsyncEvent{EventType::device_fatal}});
}

}  // namespace hcasim::hca
