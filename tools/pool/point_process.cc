#include "tools/pool/point_process.h"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "tools/base/atomic_file.h"
#include "tools/pool/interruption.h"
#include "tools/pool/result_codec.h"

namespace hcasim::tools {
namespace {

// The first byte of a child's message.
enum MessageKind : char { holds_result = 'R', holds_exception = 'E', holds_fatal_error = 'F' };

// How long a signal that was sent to a whole job may take to reach the parent too.
constexpr int signal_spread_ms = 100;

std::string attempt(const PointTask& task, std::size_t index) {
  try {
    return char{holds_result} + encode(task(index));
  } catch (const FatalPointError& error) {
    return char{holds_fatal_error} + std::string{error.what()};
  } catch (const std::exception& error) {
    return char{holds_exception} + std::string{error.what()};
  }
}

// Never unwinds into the parent's code, and so runs none of its destructors.
[[noreturn]] void be_child(pid_t parent, int pipe, const Watchdog& watchdog, const PointTask& task,
                           std::size_t index) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  stop_noting_interruptions();
  watchdog.start_pulse();
  dup2(STDERR_FILENO, STDOUT_FILENO);  // SystemC prints its warnings there
  const std::string message = attempt(task, index);
  std::fflush(stdout);
  _exit(write_all(pipe, message) ? 0 : 1);
}

PointEnd cut_short_by(std::string failure) {
  return {.result = {.failures = {std::move(failure)}}, .cut_short = true};
}

// A point that ends with the run has not crashed.
void wait_for_own_signal(int signal) {
  if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGKILL) {
    throw_if_interrupted();
    poll(nullptr, 0, signal_spread_ms);
    throw_if_interrupted();
  }
}

PointEnd crash_with(int status) {
  if (!WIFSIGNALED(status)) {
    return cut_short_by(
        fmt::format("the simulator crashed, with exit status {}", WEXITSTATUS(status)));
  }
  const int signal = WTERMSIG(status);
  wait_for_own_signal(signal);
  return cut_short_by(
      fmt::format("the simulator crashed, with signal {} ({})", signal, strsignal(signal)));
}

}  // namespace

PointProcess::PointProcess(const PointTask& task, std::size_t index, const PointLimits& limits)
    : index_{index}, watchdog_{limits} {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot make a pipe"};
  }
  std::fflush(nullptr);
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ == 0) be_child(parent, ends[1], watchdog_, task, index);
  const int error = errno;
  close(ends[1]);
  pipe_ = ends[0];
  if (pid_ < 0) {
    close(pipe_);
    throw std::system_error{error, std::generic_category(), "cannot start a process"};
  }
}

PointProcess::~PointProcess() {
  if (pid_ > 0) {
    kill(pid_, SIGKILL);
    reap();
  }
  close(pipe_);
}

bool PointProcess::read_some() {
  std::array<char, 16384> block{};
  const ssize_t count = read(pipe_, block.data(), block.size());
  if (count > 0) message_.append(block.data(), count);
  return count > 0 || (count < 0 && errno == EINTR);
}

void PointProcess::enforce_limits() {
  if (why_stopped_) return;
  why_stopped_ = watchdog_.look(pid_);
  if (why_stopped_) kill(pid_, SIGKILL);
}

PointEnd PointProcess::finish() {
  const int status = reap();
  if (status != 0 || message_.empty()) {
    return why_stopped_ ? cut_short_by(*why_stopped_) : crash_with(status);
  }
  const std::string body = message_.substr(1);
  if (message_.front() == holds_fatal_error) throw FatalPointError{body};
  if (message_.front() == holds_exception) {
    return cut_short_by("the point could not be run: " + body);
  }
  return {.result = decode_result(body)};
}

int PointProcess::reap() {
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  return status;
}

}  // namespace hcasim::tools
