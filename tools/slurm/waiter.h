#pragma once

#include <chrono>
#include <csignal>
#include <string>
#include <vector>

#include "tools/exec/children.h"

namespace hcasim::tools::slurm {

// Ctrl-C or the like came during a wait.
struct StopSignal {
  int signal = 0;
};

struct Reply {
  Ending ending;
  std::string out;
  std::string err;
};

// All waiting is done through this. While it lives, signals that would end the process are held
// back until the next wait, which throws StopSignal, so there is time to cancel the jobs.
class Waiter {
 public:
  Waiter();
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;
  ~Waiter();

  // It may return early.
  void pause(std::chrono::milliseconds time) const;

  // Runs a program from PATH, with no shell. Throws Unreachable if it hangs.
  Reply run(const std::vector<std::string>& command) const;

 private:
  sigset_t watched_{};
  sigset_t blocked_before_{};
};

}  // namespace hcasim::tools::slurm
