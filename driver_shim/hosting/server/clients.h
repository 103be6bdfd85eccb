#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "driver_shim/hosting/protocol.h"
#include "driver_shim/hosting/server/pacer.h"
#include "driver_shim/hosting/server/shared_page.h"
#include "models/host/config.h"
#include "sim/probe.h"
#include "sim/scheduler.h"

namespace hcasim::hosting {

// The connected threads, and what they can see of simulated time without asking.
class Clients {
 public:
  Clients(const sim::Scheduler& scheduler, const std::filesystem::path& status_file, bool timed,
          const host::CpuCosts& cpu);

  void add(Client& client) { clients_.push_back(&client); }
  void remove(const Client& client) { std::erase(clients_, &client); }
  const std::vector<Client*>& all() const { return clients_; }

  // One call for each card, in order. The count is published along with the time.
  void publish_cqes(std::function<std::uint64_t()> count);

  void publish_time();
  // Publishes the time, and then sends the replies that are ready.
  void answer();

  // For other pages that show the time.
  sim::Probe<Time>& published() { return published_; }

 private:
  Time next_device_event() const;

  const sim::Scheduler& scheduler_;
  SharedPage status_page_;
  protocol::Status& status_;
  std::vector<Client*> clients_;
  std::vector<std::function<std::uint64_t()>> cqe_counts_;
  sim::Probe<Time> published_;
};

constexpr protocol::Picoseconds to_protocol(Time time) {
  return time == never ? protocol::never : static_cast<protocol::Picoseconds>(time.count());
}

constexpr Time from_protocol(protocol::Picoseconds time) {
  return time >= static_cast<protocol::Picoseconds>(never.count())
             ? never
             : Time{static_cast<Time::rep>(time)};
}

}  // namespace hcasim::hosting
