#include "driver_shim/verbs/cq.h"

#include <array>

#include "driver_shim/verbs/context.h"

namespace hcasim::verbs {

std::optional<Completion> Cq::poll() {
  std::optional<Completion> completion = take_completion();
  if (completion) sim::sleep_for(context_.cpu().poll);
  return completion;
}

std::optional<Completion> Cq::wait(WaitMode mode, Time deadline) {
  const std::array cqs{this};
  if (!context_.wait({.cqs = cqs, .mode = mode, .deadline = deadline})) return std::nullopt;
  return poll();
}

void Cq::arm(bool solicited_only) {
  armed_ = solicited_only && armed_ != Armed::for_any ? Armed::for_solicited : Armed::for_any;
  request_event(solicited_only, events_);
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
