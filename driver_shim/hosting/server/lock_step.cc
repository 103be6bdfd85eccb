#include "driver_shim/hosting/server/lock_step.h"

#include <fmt/format.h>

#include <algorithm>

namespace hcasim::hosting {
namespace {

// Nothing tells the simulator that a thread has blocked, so it looks again after a growing nap.
constexpr std::chrono::microseconds first_nap{100};
constexpr std::chrono::microseconds longest_nap{2000};

// A longer stretch with no event takes as long in real time. What a blocked thread waits for may be
// outside the simulation, and its peers' timers must leave it the time that hardware would.
constexpr Time free_leap = std::chrono::microseconds{200};

// How much processor time a program may use in one turn, at first and once one has overrun.
constexpr std::chrono::seconds first_patience{5};
constexpr std::chrono::milliseconds later_patience{1};

}  // namespace

LockStep::LockStep(sim::Scheduler& scheduler, boost::asio::io_context& io, Clients& clients,
                   std::function<void(const std::string&)> warn)
    : scheduler_{scheduler},
      io_{io},
      clients_{clients},
      warn_{std::move(warn)},
      advanced_{scheduler.now()},
      nap_{first_nap} {}

void LockStep::step() {
  const Time next = scheduler_.next_event();
  if (next == never) {
    io_.run_one();
  } else if (clients_at_large() > clients_blocked_ && io_.run_one_for(nap_) > 0) {
    nap_ = first_nap;  // It cost less to wait for that request than to look in /proc.
  } else if (!programs_rest() && !is_out_of_patience()) {
    io_.run_one_for(nap_);
    nap_ = std::min(2 * nap_, longest_nap);
  } else if (io_.poll() > 0) {
    return;  // A thread that seemed blocked was awaiting a reply.
  } else if (next - scheduler_.now() > free_leap && advanced_.reached() < next) {
    io_.run_one_for(advanced_.left_until(next));
  } else {
    advance(next);
  }
}

void LockStep::on_waking_program() {
  clients_.publish_time();
  scheduler_.pause();
}

std::size_t LockStep::clients_at_large() const {
  return std::ranges::count_if(clients_.all(),
                               [](const Client* client) { return !client->awaits_reply(); });
}

// One look is not enough: a thread can wake one that has been looked at, and block before its own
// turn. Two looks that agree show that no thread ran in between.
bool LockStep::programs_rest() {
  std::set<pid_t> processes;
  std::set<pid_t> awaiting;
  for (const Client* client : clients_.all()) {
    processes.insert(client->process_id());
    if (client->awaits_reply()) awaiting.insert(client->thread_id());
  }
  while (true) {
    const std::vector<Task> before = std::exchange(tasks_, task_watch_.look(processes, awaiting));
    if (std::ranges::any_of(tasks_, &Task::runnable)) return false;
    if (tasks_ == before || tasks_.empty()) return true;
  }
}

// The library does not recognise every loop that waits for the card.
bool LockStep::is_out_of_patience() {
  const std::chrono::nanoseconds patience = repeatable_ ? first_patience : later_patience;
  const auto overran = std::ranges::find_if(tasks_, [&](const Task& task) {
    if (!task.runnable) return false;
    const std::chrono::nanoseconds used = processor_time(task.process);
    return used - busy_since_.try_emplace(task.process, used).first->second > patience;
  });
  if (overran == tasks_.end()) return false;
  if (std::exchange(repeatable_, false) && warn_) {
    warn_(
        fmt::format("process {} has computed for {} s while simulated time waited for it. Time "
                    "now goes on regardless, so this run may not repeat exactly",
                    overran->process, first_patience.count()));
  }
  return true;
}

void LockStep::advance(Time next) {
  clients_blocked_ = clients_at_large();
  scheduler_.run_until(next + free_leap);
  clients_.answer();
  advanced_ = WallAnchor{scheduler_.now()};
  nap_ = first_nap;
  busy_since_.clear();
}

}  // namespace hcasim::hosting
