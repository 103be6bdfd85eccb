#include "tools/vm/preparation.h"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

#include "sim/bytes.h"
#include "tools/base/atomic_file.h"
#include "tools/base/shell_word.h"
#include "tools/exec/status.h"
#include "tools/installation/layout.h"
#include "tools/vm/child_watch.h"

namespace hcasim::tools::vm {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

fs::path user_cache() {
  if (fs::path cache = variable("XDG_CACHE_HOME"); cache.is_absolute()) return cache;
  if (const fs::path home = variable("HOME"); home.is_absolute()) return home / ".cache";
  if (const passwd* user = getpwuid(getuid())) return fs::path{user->pw_dir} / ".cache";
  throw ExecError{"there is no home for the kernel's cache. Set XDG_CACHE_HOME"};
}

fs::path current_folder() {
  std::error_code error;
  fs::path folder = fs::current_path(error);
  if (error) throw ExecError{"cannot find the current folder: " + error.message()};
  return folder;
}

// The user's own. In the guest the user is root, and so has root's programs too.
std::vector<std::string> guest_environment() {
  std::vector<std::string> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    if (setting.find('=') != std::string_view::npos) settings.emplace_back(setting);
  }
  const std::string path = variable("PATH");
  settings.push_back(fmt::format("PATH={}:/usr/sbin:/sbin", path.empty() ? "/usr/bin:/bin" : path));
  settings.emplace_back("HCASIM_VM=1");
  return settings;
}

// For the guest's scripts to source.
std::string command_file(const VmArguments& arguments) {
  std::vector<std::string> words = guest_environment();
  words.emplace_back("/run/hcasim/start");
  words.insert(words.end(), arguments.program.begin(), arguments.program.end());
  for (std::string& word : words) word = shell_word(word);
  return fmt::format("folder={}\nload_drivers={}\nset -- {}\n",
                     shell_word(current_folder().string()), arguments.no_drivers ? "no" : "yes",
                     fmt::join(words, " "));
}

}  // namespace

// The cache's name has the version of its layout.
Preparation::Preparation(const VmArguments& arguments, fs::path folder)
    : arguments_{arguments},
      folder_{std::move(folder)},
      cache_{user_cache() / "hcasim" / "vm-1"},
      draft_{cache_ / ("draft-" + folder_.filename().string())} {}

int Preparation::run(const Origin& origin) const {
  const fs::path script = data_file("guest") / "prepare";
  if (!fs::exists(script)) throw ExecError{script.string() + " is missing from the installation"};
  write_atomically(folder_ / "command", command_file(arguments_));
  Command command{"/bin/bash",
                  {"bash", script, folder_, cache_, draft_, arguments_.kernel.value_or("")},
                  {{STDOUT_FILENO, STDERR_FILENO}}};
  for (const std::string& modules : arguments_.modules) command.arguments.push_back(modules);

  boost::asio::io_context io;
  int status = 0;
  ChildWatch children{io, origin, [&](int signal) {
                        status = 128 + signal;
                        io.stop();
                      }};
  children.start(command, ChildWatch::Group::simulators, [&](Ending ending) {
    if (!ending.succeeded()) status = raw(ExecStatus::own_failure);
    if (ending.exit_status() != status) tell_user(script.string() + " " + ending.describe());
    io.stop();
  });
  io.run();
  return status;
}

void Preparation::tidy() const {
  std::error_code ignored;
  fs::remove_all(draft_, ignored);
}

}  // namespace hcasim::tools::vm
