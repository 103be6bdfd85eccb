#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/stage.h"

namespace hcasim::sim {

// Simulated software: straight-line code on a stack of its own, which takes no simulated time
// except where it sleeps or waits. What the body throws leaves Scheduler::run_until() or settle().
// Destroying an unfinished thread unwinds its stack, so bodies must not swallow unknown exceptions.
class Thread final : public Stage {
 public:
  Thread(Scheduler& scheduler, std::string name, std::function<void()> body);
  ~Thread() override;

  // The thread that is running. Only code inside a body may ask.
  static Thread& current();

  const std::string& name() const { return name_; }
  bool finished() const { return finished_; }
  // True if only a signal can make it run again.
  bool is_blocked() const { return resume_at_ == never; }
  std::string_view waiting_for() const { return waiting_for_; }
  // When it runs again if no signal comes first, and when it last did.
  Time resumes_at() const { return resume_at_; }
  Time last_ran() const { return last_ran_; }

  Time now() const;
  void sleep_until(Time time);

 private:
  friend class Signal;
  class Fiber;

  void tick(Time now) override;
  Time next_wake() const override { return resume_at_; }
  void suspend(Time until);

  std::string name_;
  std::unique_ptr<Fiber> fiber_;
  Time resume_at_{0};
  Time last_ran_{0};
  std::string_view waiting_for_;
  bool finished_ = false;
  bool cancelled_ = false;
  std::exception_ptr failure_;
};

inline Time now() { return Thread::current().now(); }
inline void sleep_until(Time time) { Thread::current().sleep_until(time); }
inline void sleep_for(Time interval) { sleep_until(now() + interval); }

// A condition variable for threads.
class Signal {
 public:
  Signal() = default;
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;

  // Returns once `condition` holds, or with false at `deadline`. A stalled run prints `what`.
  template <typename Condition>
  bool wait_for(std::string_view what, Condition condition, Time deadline = never) {
    while (!condition()) {
      if (now() >= deadline) return false;
      wait(what, deadline);
    }
    return true;
  }

  void notify();

 private:
  void wait(std::string_view what, Time deadline);

  std::vector<Thread*> waiters_;
};

}  // namespace hcasim::sim
