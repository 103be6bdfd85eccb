#include "tools/exec/front.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <tuple>

#include "tools/exec/children.h"
#include "tools/exec/status.h"

namespace hcasim::tools {
namespace {

constexpr std::array passed_signals{SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                    SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};

// A terminal sends its keys' signals to the whole group, but a hang-up to the session's leader.
bool has_reached_programs(const siginfo_t& signal) {
  return signal.si_code == SI_KERNEL && signal.si_signo != SIGHUP && signal.si_signo != SIGALRM;
}

// Never unwinds into the front's code, and so runs none of its destructors.
[[noreturn]] void be_simulator(const std::function<int(int)>& simulator, int signal_pipe) noexcept {
  // A group whose leader is outside this PID namespace has no number by which to rejoin it.
  if (getpgrp() != 0) setpgid(0, 0);
  prctl(PR_SET_NAME, "hcasim-server");
  adopt_orphans();
  const int status = simulator(signal_pipe);
  std::fflush(nullptr);
  _exit(status);
}

Ending pass_signals_until_end(pid_t simulator, const sigset_t& awaited, Front::Keys keys,
                              int signal_pipe) {
  Ending ending;
  while (waitpid(simulator, &ending.wait_status, WNOHANG) == 0) {
    siginfo_t signal{};
    if (sigwaitinfo(&awaited, &signal) < 0 || signal.si_signo == SIGCHLD) continue;
    if (keys == Front::Keys::reach_programs && has_reached_programs(signal)) continue;
    const auto number = static_cast<char>(signal.si_signo);
    std::ignore = write(signal_pipe, &number, 1);  // if the simulator has ended, so does the loop
  }
  return ending;
}

}  // namespace

Front::Front(Keys keys) : keys_{keys} {
  std::signal(SIGCHLD, SIG_DFL);  // were it ignored, children would leave no status
  sigemptyset(&awaited_);
  sigaddset(&awaited_, SIGCHLD);
  for (const int signal : passed_signals) sigaddset(&awaited_, signal);

  // With these two blocked, a write to a closed pipe fails and one from the background succeeds.
  sigset_t blocked = awaited_;
  sigaddset(&blocked, SIGPIPE);
  sigaddset(&blocked, SIGTTOU);
  sigprocmask(SIG_BLOCK, &blocked, nullptr);
}

int Front::run(const std::function<int(int signal_pipe)>& simulator) {
  // A shell leaves us the children of a redirection such as `> >(tee log)`.
  const std::set<pid_t> inherited = list_children();
  adopt_orphans();
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK), "cannot make a pipe");
  std::fflush(nullptr);
  const pid_t child = checked(fork(), "cannot start the simulator");
  close(ends[child == 0 ? 1 : 0]);
  if (child == 0) be_simulator(simulator, ends[0]);

  const Ending ending = pass_signals_until_end(child, awaited_, keys_, ends[1]);
  close(ends[1]);
  if (ending.signal() == 0) return ending.exit_status();
  kill_descendants(inherited);
  throw ExecError{"the simulator " + ending.describe()};
}

}  // namespace hcasim::tools
