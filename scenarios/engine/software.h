#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sim/thread.h"

namespace hcasim::scenarios {

// The threads of one run.
class Software {
 public:
  // A run lasts until every task has returned. A service, such as a server's loop, need not.
  enum class Lifetime { task, service };

  explicit Software(sim::Scheduler& scheduler) : scheduler_{scheduler} {}
  Software(const Software&) = delete;
  Software& operator=(const Software&) = delete;
  ~Software() { stop(); }

  void start(std::string name, Lifetime lifetime, std::function<void()> body);
  // Unwinds the threads, the youngest first, since it may refer to an older one's stack.
  void stop();

  bool tasks_finished() const { return tasks_left_ == 0; }
  // When a thread last ran or, once the tasks have finished, when the last of them did.
  Time last_ran() const;
  // When the first sleeping thread wakes. `never` if all wait for something to happen.
  Time resumes_at() const;
  // A line for each thread that waits.
  std::vector<std::string> describe_waits() const;

 private:
  sim::Scheduler& scheduler_;
  std::vector<std::unique_ptr<sim::Thread>> threads_;
  std::size_t tasks_left_ = 0;
  Time last_task_ended_{};
};

}  // namespace hcasim::scenarios
