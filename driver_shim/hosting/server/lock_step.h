#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "driver_shim/hosting/server/clients.h"
#include "driver_shim/hosting/server/tasks.h"
#include "driver_shim/hosting/server/wall_anchor.h"
#include "driver_shim/hosting/server/watched.h"

namespace hcasim::hosting {

// Programs and the simulation take turns, so what each sees does not depend on the real machine.
// The simulation advances only while every thread awaits a reply or is blocked in the kernel, and
// stops at the instant at which it wakes one.
class LockStep final : public Pacer {
 public:
  LockStep(sim::Scheduler& scheduler, boost::asio::io_context& io, Clients& clients,
           std::function<void(const std::string&)> warn);

  void step() override;
  Time start_of(Time stamp) override { return stamp; }
  void on_waking_program() override;

 private:
  std::size_t clients_at_large() const;
  bool programs_rest();
  bool is_out_of_patience();
  void advance(Time next);

  sim::Scheduler& scheduler_;
  boost::asio::io_context& io_;
  Clients& clients_;
  std::function<void(const std::string&)> warn_;

  WallAnchor advanced_;
  TaskWatch task_watch_;
  std::vector<Task> tasks_;          // at the last look, those that awaited no reply
  std::size_t clients_blocked_ = 0;  // at the last advance
  std::chrono::microseconds nap_;
  std::map<pid_t, std::chrono::nanoseconds> busy_since_;  // in the process's own processor time
  bool repeatable_ = true;
};

}  // namespace hcasim::hosting
