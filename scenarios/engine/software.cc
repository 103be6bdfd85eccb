#include "scenarios/engine/software.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace hcasim::scenarios {

void Software::start(std::string name, Lifetime lifetime, std::function<void()> body) {
  if (lifetime == Lifetime::task) ++tasks_left_;
  auto whole_life = [this, lifetime, body = std::move(body)] {
    body();
    if (lifetime == Lifetime::service) return;
    --tasks_left_;
    last_task_ended_ = sim::now();
  };
  threads_.push_back(
      std::make_unique<sim::Thread>(scheduler_, std::move(name), std::move(whole_life)));
}

void Software::stop() {
  while (!threads_.empty()) threads_.pop_back();
}

Time Software::last_ran() const {
  if (tasks_finished()) return last_task_ended_;
  Time last{};
  for (const auto& thread : threads_) last = std::max(last, thread->last_ran());
  return last;
}

Time Software::resumes_at() const {
  Time first = never;
  for (const auto& thread : threads_) first = std::min(first, thread->resumes_at());
  return first;
}

std::vector<std::string> Software::describe_waits() const {
  std::vector<std::string> waits;
  for (const auto& thread : threads_) {
    if (thread->finished() || thread->waiting_for().empty()) continue;
    waits.push_back(fmt::format("{} waits for {}", thread->name(), thread->waiting_for()));
  }
  return waits;
}

}  // namespace hcasim::scenarios
