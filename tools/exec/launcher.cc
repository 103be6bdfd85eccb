#include "tools/exec/launcher.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <utility>

#include "sim/bytes.h"
#include "tools/exec/status.h"

namespace hcasim::tools {
namespace {

std::set<int> open_descriptors() {
  std::set<int> descriptors;
  for (const auto& entry : std::filesystem::directory_iterator{"/proc/self/fd"}) {
    descriptors.insert(std::stoi(entry.path().filename()));
  }
  // The listing had one of its own.
  std::erase_if(descriptors, [](int descriptor) { return fcntl(descriptor, F_GETFD) < 0; });
  return descriptors;
}

void read_from_nowhere() {
  const int nowhere = open("/dev/null", O_RDONLY);
  if (nowhere <= STDIN_FILENO) return;
  dup2(nowhere, STDIN_FILENO);
  close(nowhere);
}

}  // namespace

Heritage Heritage::of_this_process() {
  Heritage heritage{.process_group = getpgrp(), .descriptors = open_descriptors()};
  sigprocmask(SIG_BLOCK, nullptr, &heritage.blocked_signals);
  getrlimit(RLIMIT_NOFILE, &heritage.descriptor_limit);
  sigemptyset(&heritage.ignored_signals);
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN) {
      sigaddset(&heritage.ignored_signals, signal);
    }
  }
  return heritage;
}

Launcher::Launcher(Heritage heritage) : heritage_{std::move(heritage)} {}

// The user's own libraries stay first, since a sanitizer's runtime must be.
Launcher::Launcher(Heritage heritage, const std::filesystem::path& preload_library,
                   std::map<std::string, std::string> variables)
    : heritage_{std::move(heritage)}, variables_{std::move(variables)} {
  const char* others = std::getenv("LD_PRELOAD");
  variables_["LD_PRELOAD"] = others == nullptr || *others == 0
                                 ? preload_library.string()
                                 : fmt::format("{}:{}", others, preload_library.string());
}

pid_t Launcher::start(const Command& command, Input input) const {
  const pid_t parent = getpid();
  const pid_t child = checked(fork(), "cannot start a process");
  if (child == 0) become(command, input, parent);
  return child;
}

void Launcher::restore_heritage(const std::map<int, int>& given) const {
  if (heritage_.process_group != 0) setpgid(0, heritage_.process_group);
  for (const auto& [theirs, ours] : given) {
    checked(dup2(ours, theirs), "cannot pass a descriptor on");
    fcntl(theirs, F_SETFD, 0);
  }
  for (const int descriptor : open_descriptors()) {
    if (!heritage_.descriptors.contains(descriptor) && !given.contains(descriptor))
      close(descriptor);
  }
  setrlimit(RLIMIT_NOFILE, &heritage_.descriptor_limit);
  for (int signal = 1; signal < NSIG; ++signal) {
    std::signal(signal, sigismember(&heritage_.ignored_signals, signal) == 1 ? SIG_IGN : SIG_DFL);
  }
  sigprocmask(SIG_SETMASK, &heritage_.blocked_signals, nullptr);
}

void Launcher::become(const Command& command, Input input, pid_t parent) const noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(raw(ExecStatus::own_failure));
  try {
    restore_heritage(command.descriptors);
  } catch (const std::exception& error) {
    tell_user(fmt::format("cannot start {}: {}", command.arguments.front(), error.what()));
    _exit(raw(ExecStatus::own_failure));
  }
  if (input == Input::none) read_from_nowhere();
  for (const auto& [name, value] : variables_) setenv(name.c_str(), value.c_str(), 1);

  std::vector<std::string> arguments = command.arguments;
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  execvp(command.file.c_str(), argv.data());

  // The file is there, so what is missing is the interpreter that it names.
  const bool is_missing = errno == ENOENT;
  tell_user(fmt::format("cannot run {}: {}", arguments.front(),
                        is_missing ? "its interpreter was not found" : std::strerror(errno)));
  _exit(raw(is_missing ? ExecStatus::not_found : ExecStatus::cannot_run));
}

}  // namespace hcasim::tools
