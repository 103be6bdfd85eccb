#include "tools/command/point_pool.h"

#include <fmt/format.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <list>
#include <nlohmann/json.hpp>
#include <system_error>
#include <vector>

#include "tools/report/atomic_file.h"
#include "tools/report/finding_json.h"

namespace hcasim::scenarios {

// How a result crosses the pipe. CBOR keeps every bit of a double.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Metric, name, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Negotiated, setting, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PointResult, failures, metrics, breakdown_us, negotiated, notes,
                                   findings, uncalibrated)

}  // namespace hcasim::scenarios

namespace hcasim::tools {
namespace {

using scenarios::PointResult;

constexpr int heartbeat_ms = 1000;

[[noreturn]] void throw_errno(const char* what) {
  throw std::system_error{errno, std::generic_category(), what};
}

PointResult attempt(const PointTask& task, std::size_t index) {
  try {
    return task(index);
  } catch (const std::exception& error) {
    return {.failures = {fmt::format("the point could not be run: {}", error.what())}};
  }
}

// Never unwinds into the parent's code, and so runs none of its destructors.
[[noreturn]] void be_child(pid_t parent, int pipe, const PointTask& task,
                           std::size_t index) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  dup2(STDERR_FILENO, STDOUT_FILENO);  // SystemC prints its warnings there
  std::string message;
  nlohmann::json::to_cbor(attempt(task, index), message);
  std::fflush(stdout);
  _exit(write_all(pipe, message) ? 0 : 1);
}

// One point's process, seen from the parent.
class Child {
 public:
  Child(const PointTask& task, std::size_t index) : index_{index} {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw_errno("cannot make a pipe");
    std::fflush(nullptr);
    const pid_t parent = getpid();
    pid_ = fork();
    if (pid_ == 0) be_child(parent, ends[1], task, index);
    close(ends[1]);
    pipe_ = ends[0];
    if (pid_ < 0) {
      close(pipe_);
      throw_errno("cannot start a process");
    }
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    if (pid_ > 0) {
      kill(pid_, SIGKILL);
      reap();
    }
    close(pipe_);
  }

  std::size_t index() const { return index_; }
  pollfd readable() const { return {.fd = pipe_, .events = POLLIN}; }

  // False once the child has no more to say.
  bool read_some() {
    std::array<char, 4096> block{};
    const ssize_t count = read(pipe_, block.data(), block.size());
    if (count > 0) message_.append(block.data(), count);
    return count > 0 || (count < 0 && errno == EINTR);
  }

  PointResult finish() {
    const int status = reap();
    if (status == 0 && !message_.empty()) {
      return nlohmann::json::from_cbor(message_).get<PointResult>();
    }
    const std::string how =
        WIFSIGNALED(status)
            ? fmt::format("signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)))
            : fmt::format("exit status {}", WEXITSTATUS(status));
    return {.failures = {fmt::format("the simulator crashed, with {}", how)}};
  }

 private:
  int reap() {
    int status = 0;
    while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
    }
    pid_ = 0;
    return status;
  }

  std::size_t index_;
  pid_t pid_ = 0;
  int pipe_ = -1;
  std::string message_;
};

// Waits until some child has said something or a heartbeat is due, and collects those that have
// finished.
void collect(std::list<Child>& children, const PointSink& sink) {
  std::vector<pollfd> pipes;
  pipes.reserve(children.size());
  for (const Child& child : children) pipes.push_back(child.readable());
  if (poll(pipes.data(), pipes.size(), heartbeat_ms) < 0 && errno != EINTR)
    throw_errno("cannot wait");
  auto child = children.begin();
  for (const pollfd& pipe : pipes) {
    if (pipe.revents == 0 || child->read_some()) {
      ++child;
      continue;
    }
    sink(child->index(), child->finish());
    child = children.erase(child);
  }
}

}  // namespace

unsigned available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void run_in_children(std::size_t count, unsigned jobs, const PointTask& task, const PointSink& sink,
                     const std::function<void()>& heartbeat) {
  std::list<Child> children;
  for (std::size_t next = 0; next < count || !children.empty();) {
    while (next < count && children.size() < jobs) children.emplace_back(task, next++);
    if (heartbeat) heartbeat();
    collect(children, sink);
  }
}

}  // namespace hcasim::tools
