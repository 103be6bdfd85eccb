#include "scenarios/engine/glance.h"

#include <atomic>

#include "sim/scheduler.h"

namespace hcasim::scenarios {
namespace {

std::atomic<const sim::Scheduler*> exposed_scheduler = nullptr;

}  // namespace

void expose_clock(const sim::Scheduler* scheduler) { exposed_scheduler = scheduler; }

Time glance_at_clock() {
  const sim::Scheduler* scheduler = exposed_scheduler;
  return scheduler != nullptr ? scheduler->now() : never;
}

}  // namespace hcasim::scenarios
