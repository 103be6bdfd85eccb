#include "tools/slurm/watch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "tools/exec/status.h"
#include "tools/pool/progress_display.h"

namespace hcasim::tools::slurm {
namespace {

using namespace std::chrono_literals;
using WallClock = std::chrono::steady_clock;

constexpr auto withdrawal_wait = 5s;

}  // namespace

void StatusLine::tell(const std::string& news) {
  erase();
  tell_user(news);
}

void StatusLine::show(const std::string& status, std::chrono::seconds elapsed) {
  if (find_audience() == Progress::Audience::terminal) {
    // A line that wrapped could not be written over.
    const std::string line = status.substr(0, terminal_columns() - 1);
    columns_used_ = std::max(columns_used_, line.size());
    std::fputs(fmt::format("\r{:{}}", line, columns_used_).c_str(), stderr);
  } else if (elapsed - last_logged_ >= Progress::log_interval) {
    last_logged_ = elapsed;
    std::fputs((status + '\n').c_str(), stderr);
  }
}

void StatusLine::erase() {
  if (columns_used_ == 0) return;
  std::fputs(fmt::format("\r{:{}}\r", "", std::exchange(columns_used_, 0)).c_str(), stderr);
}

std::chrono::milliseconds poll_interval(std::chrono::milliseconds elapsed) {
  return std::clamp<std::chrono::milliseconds>(elapsed / 10, 500ms, 30s);
}

void watch(Supervisor& supervisor, std::size_t points, const Waiter& waiter, StatusLine& line) {
  const WallClock::time_point began = WallClock::now();
  while (true) {
    const auto elapsed = std::chrono::floor<std::chrono::milliseconds>(WallClock::now() - began);
    const auto seconds = std::chrono::floor<std::chrono::seconds>(elapsed);
    supervisor.poll(seconds);
    if (supervisor.is_over()) return;
    line.show(fmt::format("{} of {} points done in {} s; shards: {}", supervisor.finished_points(),
                          points, seconds.count(), supervisor.describe_shards()),
              seconds);
    waiter.pause(poll_interval(elapsed));
  }
}

void withdraw(Client& client, const std::string& job_name, const Waiter& waiter, StatusLine& line) {
  bool is_cancelled = false;
  try {
    const WallClock::time_point deadline = WallClock::now() + withdrawal_wait;
    // More than once, since an sbatch that was cut off may still take effect.
    do {
      client.cancel_all();
      is_cancelled = true;
      waiter.pause(250ms);
    } while (!std::ranges::all_of(client.tasks(), &Task::has_ended) && WallClock::now() < deadline);
  } catch (const Unreachable&) {
  } catch (const StopSignal&) {
  }
  if (!is_cancelled) line.tell("the jobs could not be cancelled; try: scancel --name=" + job_name);
}

}  // namespace hcasim::tools::slurm
