#pragma once

#include <fmt/format.h>

#include <chrono>
#include <map>
#include <thread>

#include "tests/scenarios/load/samples.h"
#include "tests/tools/workspace.h"

namespace hcasim::test {

using Arguments = std::vector<std::string>;
using Names = std::vector<std::string>;

inline Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// A scenario whose points each make so many sends.
inline std::string sends(const std::string& counts) {
  return script_sample + R"(- repeat:
    count: 1
    steps:
    - recv: {qp: q, region: far}
    - send: {qp: p, region: near, length: 64}
    - expect_send: {qp: p}
    - expect_recv: {qp: q, length: 64}
sweep: {script.0.repeat.count: [)" +
         counts + "]}\n";
}

// So many that the point is always still running when a test acts on it.
inline const std::string endless = "100000000";

// The limit only keeps a failure from becoming a hang.
template <typename Condition>
bool eventually(Condition condition) {
  using namespace std::chrono_literals;
  for (int tries = 0; tries < 12000 && !condition(); ++tries) std::this_thread::sleep_for(5ms);
  return condition();
}

inline std::string first_line_of(const std::string& file) {
  std::string line;
  std::getline(std::ifstream{file}, line);
  return line;
}

// Nobody may be reaping orphans, so a zombie counts as gone.
inline bool is_gone(pid_t process) {
  const std::string stat = first_line_of(fmt::format("/proc/{}/stat", process));
  return stat.empty() || stat.find(") Z ") != std::string::npos;
}

// Zero if it has none.
inline pid_t child_of(pid_t parent) {
  return std::atoi(first_line_of(fmt::format("/proc/{0}/task/{0}/children", parent)).c_str());
}

struct SweepBench : Workspace {
  SweepBench() = default;
  ~SweepBench() {
    if (running > 0) kill(running, SIGKILL);
  }

  // Everything beneath a folder, hidden or not.
  Names names_in(const std::string& folder) const {
    Names names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator{path(folder)}) {
      names.push_back(entry.path().lexically_relative(path(folder)));
    }
    std::ranges::sort(names);
    return names;
  }

  void check_same(const std::string& folder, const std::string& expected) const {
    REQUIRE(names_in(folder) == names_in(expected));
    for (const std::string& name : names_in(expected)) {
      INFO(name);
      if (is_directory(path(expected) / name)) continue;
      CHECK((read(folder + "/" + name) == read(expected + "/" + name)));
    }
  }

  // Starts a run of one point at a time. Gives the process of the point after the one that
  // writes `file`, which must run long.
  pid_t start_until(const Arguments& arguments, const std::string& file) {
    running = start(Arguments{HCASIM_COMMAND} + arguments + Arguments{"-j1"});
    REQUIRE(eventually([&] { return has(file); }));
    pid_t point = 0;
    REQUIRE(eventually([&] { return (point = child_of(running)) > 0 && has_a_draft(point); }));
    return point;
  }

  Finished finish_run() { return finish(std::exchange(running, 0)); }

  // With a limit on the size of a file, which to a writer is a full disk.
  Finished hcasim_within(std::size_t bytes, const Arguments& arguments) const {
    return finish(
        start(Arguments{"prlimit", fmt::format("--fsize={}", bytes), HCASIM_COMMAND} + arguments));
  }

  pid_t running = 0;

 private:
  // Larger than any short point's capture. Only files in --out count, since a process also
  // inherits others, such as CTest's log.
  bool has_a_draft(pid_t process) const {
    const std::string out = std::filesystem::canonical(path("out"));
    std::error_code gone;
    std::filesystem::directory_iterator files{fmt::format("/proc/{}/fd", process), gone};
    for (; files != end(files); files.increment(gone)) {
      const std::string name = read_symlink(files->path(), gone);
      const std::uintmax_t size = file_size(files->path(), gone);
      if (!gone && size > 4096 && name.starts_with(out) && !name.ends_with(".hcasim")) return true;
    }
    return false;
  }
};

}  // namespace hcasim::test
