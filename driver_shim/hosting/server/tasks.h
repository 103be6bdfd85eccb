#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <set>
#include <vector>

namespace hcasim::hosting {

// A thread of a real process, as /proc shows it.
struct Task {
  pid_t process = 0;
  pid_t thread = 0;
  bool runnable = false;
  std::uint64_t switches = 0;  // how often it has left a processor

  bool operator==(const Task&) const = default;
};

// The threads of this process's descendants, and of `processes` and theirs, apart from `except`.
std::vector<Task> list_tasks(std::set<pid_t> processes, const std::set<pid_t>& except);

// Zero for a process that has gone.
std::chrono::nanoseconds processor_time(pid_t process);

}  // namespace hcasim::hosting
