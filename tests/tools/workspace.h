#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace hcasim::test {

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};

// A temporary folder in which to run the hcasim command.
class Workspace {
 public:
  Workspace() {
    std::string name = std::filesystem::temp_directory_path() / "hcasim-test-XXXXXX";
    REQUIRE(mkdtemp(name.data()) != nullptr);
    folder_ = name;
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() { std::filesystem::remove_all(folder_); }

  std::filesystem::path path(const std::string& name) const { return folder_ / name; }
  bool has(const std::string& name) const { return exists(path(name)); }

  void write(const std::string& name, const std::string& text) const {
    create_directories(path(name).parent_path());
    std::ofstream{path(name), std::ios::binary} << text;
  }

  std::string read(const std::string& name) const {
    INFO(name);
    REQUIRE(has(name));
    std::ostringstream text;
    text << std::ifstream{path(name), std::ios::binary}.rdbuf();
    return text.str();
  }

  // Starts a program here, in a session of its own, with the folder's tmp as its TMPDIR. Its
  // standard input is the file or terminal `input`.
  pid_t start(std::vector<std::string> arguments, const std::string& input = "/dev/null") const {
    create_directories(path("tmp"));
    arguments.insert(arguments.begin(), {"/usr/bin/env", "TMPDIR=" + path("tmp").string()});
    std::vector<char*> argv;
    for (std::string& argument : arguments) argv.push_back(argument.data());
    argv.push_back(nullptr);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder_.c_str());
    constexpr int create = O_WRONLY | O_CREAT | O_TRUNC;
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input.c_str(), O_RDWR, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, ".out", create, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, ".err", create, 0600);
    pid_t child = 0;
    const int error = posix_spawn(&child, argv[0], &actions, &attributes, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    REQUIRE(error == 0);
    return child;
  }

  // The status of a program that a signal killed is minus the signal's number.
  Finished finish(pid_t child) const {
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read(".out"),
            read(".err")};
  }

  Finished hcasim(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), HCASIM_COMMAND);
    return finish(start(std::move(arguments)));
  }

 private:
  std::filesystem::path folder_;
};

}  // namespace hcasim::test
