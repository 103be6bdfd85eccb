#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <csignal>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace hcasim::tools {

// What a program would have inherited, had the user started it directly.
struct Heritage {
  static Heritage of_this_process();

  pid_t process_group = 0;
  sigset_t blocked_signals{};
  sigset_t ignored_signals{};
  std::set<int> descriptors;
  rlimit descriptor_limit{};
};

struct Command {
  std::filesystem::path file;
  std::vector<std::string> arguments;  // from argv[0]
  // Each descriptor that it gets besides its heritage, and which of ours that is.
  std::map<int, int> descriptors{};
};

// Starts programs as if hcasim were not there, but for any preload library and variables.
class Launcher {
 public:
  enum class Input { inherited, none };

  explicit Launcher(Heritage heritage);
  Launcher(Heritage heritage, const std::filesystem::path& preload_library,
           std::map<std::string, std::string> variables);

  // A command that cannot be run says why, and exits as it would from a shell.
  pid_t start(const Command& command, Input input) const;

 private:
  void restore_heritage(const std::map<int, int>& given) const;
  [[noreturn]] void become(const Command& command, Input input, pid_t parent) const noexcept;

  Heritage heritage_;
  std::map<std::string, std::string> variables_;
};

}  // namespace hcasim::tools
