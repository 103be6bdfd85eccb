#include "driver_shim/verbs/cq.h"

#include <array>

#include "driver_shim/verbs/context.h"

namespace hcasim::verbs {

std::optional<Completion> Cq::poll() {
  Observer* const observer = context_.observer();
  std::optional<Completion> completion =
      observer == nullptr ? take_completion() : take_observed(*observer);
  if (completion) context_.host().spend(host::CpuTask::poll, context_.cpu().poll);
  return completion;
}

std::optional<Completion> Cq::take_observed(Observer& observer) {
  Poll poll{.cqn = number_, .cqes_before = observer.cqes_written()};
  const std::optional<Completion> completion = take_completion();
  WorkCompletion given;
  if (completion) {
    given = work_completion_of(*completion);
    poll.result = 1;
    poll.after = {&given, 1};
    poll.fields = fields_of(*completion);
  }
  observer.polled(poll);
  return completion;
}

Errno Cq::resize(std::uint32_t capacity) {
  const Errno outcome = move_ring(capacity);
  if (Observer* observer = context_.observer()) {
    observer->cq_resized(number_, outcome == Errno::ok ? std::optional{capacity} : std::nullopt);
  }
  return outcome;
}

std::optional<Completion> Cq::wait(WaitMode mode, Time deadline) {
  const std::array cqs{this};
  if (!context_.wait({.cqs = cqs, .mode = mode, .deadline = deadline})) return std::nullopt;
  return poll();
}

void Cq::arm(bool solicited_only) {
  armed_ = solicited_only && armed_ != Armed::for_any ? Armed::for_solicited : Armed::for_any;
  const std::uint32_t events = events_;
  request_event(solicited_only, events);
  if (Observer* observer = context_.observer()) observer->armed({number_, solicited_only, events});
}

bool Cq::wait_for_event(Time deadline) {
  context_.activity().wait_for(
      "a completion event", [this] { return event_at_ != never; }, deadline);
  sim::sleep_until(std::min(event_at_, deadline));
  if (event_at_ > sim::now()) return false;
  event_at_ = never;
  return true;
}

// An event that has already come was for completions that have been polled since.
void Cq::prepare_to_sleep() {
  if (event_at_ <= sim::now()) event_at_ = never;
  if (armed_ != Armed::for_any && event_at_ == never) arm();
}

void Cq::on_event(Time delivered_at) {
  armed_ = Armed::no;
  ++events_;
  event_at_ = delivered_at;
}

}  // namespace hcasim::verbs
