#include "tools/pool/watchdog.h"

#include <fmt/format.h>
#include <sys/time.h>

#include <algorithm>
#include <csignal>
#include <ctime>
#include <fstream>
#include <utility>

#include "scenarios/engine/glance.h"
#include "tools/pool/shared_memory.h"

namespace hcasim::tools {
namespace {

constexpr timeval pulse_interval{.tv_sec = 0, .tv_usec = 20'000};  // of processor time
// After a longer gap between looks the whole run was suspended, as by Ctrl-Z.
constexpr WallTime longest_gap{2};

std::atomic<std::int64_t>* own_pulse = nullptr;

void send_pulse(int /*signal*/) { *own_pulse = scenarios::glance_at_clock().count(); }

WallTime processor_time_of(pid_t process) {
  clockid_t clock = 0;
  timespec used{};
  if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &used);
  return std::chrono::seconds{used.tv_sec} + std::chrono::nanoseconds{used.tv_nsec};
}

// Asleep or stopped. One that a debugger holds is left to it.
bool asks_for_no_time(pid_t process) {
  std::string status;
  std::getline(std::ifstream{fmt::format("/proc/{}/stat", process)}, status);
  const std::size_t name_end = status.rfind(") ");
  return name_end != std::string::npos &&
         (status[name_end + 2] == 'S' || status[name_end + 2] == 'T');
}

}  // namespace

Watchdog::Watchdog(PointLimits limits)
    : limits_{limits}, pulse_{make_shared_with_children<std::atomic<std::int64_t>>()} {}

Watchdog::~Watchdog() { munmap(pulse_, sizeof *pulse_); }

void Watchdog::start_pulse() const {
  if (!limits_.stall) return;
  own_pulse = pulse_;
  struct sigaction action {};
  action.sa_handler = send_pulse;
  action.sa_flags = SA_RESTART;
  sigaction(SIGVTALRM, &action, nullptr);
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGVTALRM);
  sigprocmask(SIG_UNBLOCK, &alarm, nullptr);
  const itimerval timer{.it_interval = pulse_interval, .it_value = pulse_interval};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

std::optional<std::string> Watchdog::look(pid_t child) {
  const auto now = std::chrono::steady_clock::now();
  if (now - last_look_ < look_interval) return std::nullopt;
  const WallTime interval = std::min<WallTime>(now - std::exchange(last_look_, now), longest_gap);
  ran_for_ += interval;
  if (limits_.timeout && ran_for_ >= *limits_.timeout) {
    return fmt::format("the point was stopped: it had not ended after {:g} s (see --timeout)",
                       limits_.timeout->count());
  }
  if (!limits_.stall) return std::nullopt;
  count_stall(child, interval);
  if (stalled_for_ < *limits_.stall) return std::nullopt;
  return fmt::format(
      "the simulator was stuck: simulated time stood still for {:g} s (see --stall-limit)",
      limits_.stall->count());
}

void Watchdog::count_stall(pid_t child, WallTime interval) {
  const WallTime used_before = std::exchange(processor_time_, processor_time_of(child));
  const std::int64_t pulse = *pulse_;
  if (std::exchange(last_pulse_, pulse) != pulse) {
    stalled_for_ = {};
  } else {
    stalled_for_ += asks_for_no_time(child) ? interval : processor_time_ - used_before;
  }
}

}  // namespace hcasim::tools
