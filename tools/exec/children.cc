#include "tools/exec/children.h"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

#include "tools/exec/status.h"

namespace hcasim::tools {
namespace {

bool has_children() {
  siginfo_t ignored{};
  return waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

// The file is "PID (NAME) STATE PARENT ...", where the name may hold anything. 0 if it has gone.
pid_t parent_of(const std::filesystem::path& process) {
  std::ostringstream text;
  text << std::ifstream{process / "stat"}.rdbuf();
  const std::string stat = text.str();
  std::istringstream fields{stat.substr(stat.rfind(')') + 1)};
  char state = 0;
  pid_t parent = 0;
  fields >> state >> parent;
  return parent;
}

}  // namespace

int Ending::signal() const { return WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0; }

int Ending::exit_status() const {
  return signal() != 0 ? 128 + signal() : WEXITSTATUS(wait_status);
}

std::string Ending::describe() const {
  if (signal() == 0) return fmt::format("exited with status {}", exit_status());
  return fmt::format("was killed by signal {} ({})", signal(), strsignal(signal()));
}

void adopt_orphans() { checked(prctl(PR_SET_CHILD_SUBREAPER, 1), "cannot become a subreaper"); }

int watch_children() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  return checked(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "cannot watch for signals");
}

std::set<pid_t> list_children() {
  std::set<pid_t> children;
  if (!has_children()) return children;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator{"/proc", ignored}) {
    const std::string name = entry.path().filename();
    if (name.find_first_not_of("0123456789") != std::string::npos) continue;
    if (parent_of(entry.path()) == getpid()) children.insert(std::stoi(name));
  }
  return children;
}

// Only children are signalled: until one is reaped, its number cannot pass to another process.
void kill_descendants(std::set<pid_t> spared) {
  std::vector<pid_t> killed;
  do {
    killed.clear();
    for (const pid_t child : list_children()) {
      if (spared.contains(child)) continue;
      if (kill(child, SIGKILL) == 0) {
        killed.push_back(child);
      } else {
        spared.insert(child);  // it has become another user's, as through sudo
      }
    }
    for (const pid_t child : killed) waitpid(child, nullptr, 0);
  } while (!killed.empty());
}

}  // namespace hcasim::tools
