#pragma once

#include <optional>
#include <string_view>

#include "driver_shim/verbs/context.h"
#include "scenarios/engine/iser/breakdown.h"
#include "scenarios/engine/scenario_workloads.h"

namespace hcasim::scenarios::iser {

// A successful completion, and when the CPU got to it.
struct Arrival {
  // Puts on the trail any interrupt that the completion waited for, and the CPU's work since.
  void charge(Trail& trail, Part part) const {
    trail.add(part, Chore::take_interrupt, completion.visible_at, woken_at);
    trail.add(part, Chore::handle_completion, polled_at, sim::now());
  }

  verbs::Completion completion;
  Time woken_at;
  Time polled_at;
};

// One CPU and the completion queue that it serves.
class Poller {
 public:
  Poller(verbs::Context& context, std::uint32_t capacity, CompletionMode mode);

  verbs::Cq& cq() const { return *cq_; }

  // Empty at the deadline. Throws Failure if a request failed. A stalled run prints `what`.
  std::optional<Arrival> next(std::string_view what, Time deadline = never);
  // The CPU's work on the headers of one PDU, sent or received.
  void handle_pdu() const {
    context_.host().spend(host::CpuTask::protocol, context_.cpu().protocol);
  }

  // So far, the CPU has slept or has polled an empty queue for this long.
  Time idle_time() const { return idle_time_; }

 private:
  bool wait(std::string_view what, Time deadline);

  verbs::Context& context_;
  verbs::Cq* cq_;
  verbs::WaitMode mode_;
  Time woken_at_{};
  Time idle_time_{};
};

}  // namespace hcasim::scenarios::iser
