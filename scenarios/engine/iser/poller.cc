#include "scenarios/engine/iser/poller.h"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/engine/system.h"

namespace hcasim::scenarios::iser {

Poller::Poller(verbs::Context& context, std::uint32_t capacity, CompletionMode mode)
    : context_{context},
      cq_{&context.create_cq(capacity)},
      mode_{mode == CompletionMode::poll ? verbs::WaitMode::poll : verbs::WaitMode::interrupt} {}

std::optional<Arrival> Poller::next(std::string_view what, Time deadline) {
  if (!cq_->has_completion() && !wait(what, deadline)) return std::nullopt;
  const Time polled_at = sim::now();
  const verbs::Completion completion = cq_->poll().value();
  if (completion.status != hca::Status::success) {
    throw Failure{fmt::format("a {} request completed with {}",
                              completion.is_send ? "send" : "receive",
                              sim::name_of(completion.status))};
  }
  return Arrival{.completion = completion, .woken_at = woken_at_, .polled_at = polled_at};
}

bool Poller::wait(std::string_view what, Time deadline) {
  const Time began = sim::now();
  const bool completed =
      context_.wait({.cqs = {&cq_, 1}, .mode = mode_, .deadline = deadline, .what = what});
  woken_at_ = sim::now();
  const bool interrupted = completed && mode_ == verbs::WaitMode::interrupt;
  const Time interrupt = interrupted ? context_.cpu().interrupt : Time{0};
  idle_time_ += std::max(woken_at_ - began - interrupt, Time{0});
  return completed;
}

}  // namespace hcasim::scenarios::iser
