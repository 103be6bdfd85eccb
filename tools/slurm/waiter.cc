#include "tools/slurm/waiter.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <string_view>

#include "driver_shim/hosting/server/descriptor.h"
#include "tools/exec/status.h"
#include "tools/slurm/cluster.h"

namespace hcasim::tools::slurm {
namespace {

using hosting::Descriptor;

// With a full queue, sbatch itself tries again for two minutes.
constexpr std::chrono::seconds command_limit{300};

// As SIGHUP is under nohup.
bool is_ignored(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

// A user's defaults for squeue and scancel would hide jobs, and sbatch has to return.
void forget_harmful_settings() {
  std::vector<std::string> names{"SBATCH_WAIT"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    if (setting.starts_with("SQUEUE_") || setting.starts_with("SCANCEL_")) {
      names.emplace_back(setting.substr(0, setting.find('=')));
    }
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

[[noreturn]] void become_command(std::vector<std::string> command, const Descriptor& out,
                                 const Descriptor& err, pid_t parent) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  setpgid(0, 0);  // Ctrl-C is for the parent to act on.
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  dup2(out.get(), STDOUT_FILENO);
  dup2(err.get(), STDERR_FILENO);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  forget_harmful_settings();
  std::vector<char*> argv;
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  execvp(argv[0], argv.data());
  const bool is_missing = errno == ENOENT;
  std::perror(argv[0]);
  _exit(static_cast<int>(is_missing ? ExecStatus::not_found : ExecStatus::cannot_run));
}

Descriptor memory_file() {
  return Descriptor{checked(memfd_create("reply", MFD_CLOEXEC), "cannot make a file in memory")};
}

}  // namespace

Waiter::Waiter() {
  std::signal(SIGCHLD, SIG_DFL);  // If it was ignored, no exit status could be read.
  sigemptyset(&watched_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGCHLD}) {
    if (!is_ignored(signal)) sigaddset(&watched_, signal);
  }
  sigprocmask(SIG_BLOCK, &watched_, &blocked_before_);
}

Waiter::~Waiter() { sigprocmask(SIG_SETMASK, &blocked_before_, nullptr); }

void Waiter::pause(std::chrono::milliseconds time) const {
  const timespec limit{.tv_sec = time.count() / 1000, .tv_nsec = time.count() % 1000 * 1'000'000};
  const int signal = sigtimedwait(&watched_, nullptr, &limit);
  if (signal > 0 && signal != SIGCHLD) throw StopSignal{signal};
}

Reply Waiter::run(const std::vector<std::string>& command) const {
  const Descriptor out = memory_file();
  const Descriptor err = memory_file();
  const pid_t parent = getpid();
  const pid_t child = checked(fork(), "cannot start a process");
  if (child == 0) become_command(command, out, err, parent);
  setpgid(child, child);

  const auto deadline = std::chrono::steady_clock::now() + command_limit;
  Ending ending;
  try {
    while (waitpid(child, &ending.wait_status, WNOHANG) == 0) {
      if (std::chrono::steady_clock::now() > deadline) {
        throw Unreachable{fmt::format("{} hung for {} s", command.front(), command_limit.count())};
      }
      pause(std::chrono::seconds{1});
    }
  } catch (...) {
    kill(-child, SIGKILL);
    waitpid(child, nullptr, 0);
    throw;
  }
  return {ending, out.text(), err.text()};
}

}  // namespace hcasim::tools::slurm
