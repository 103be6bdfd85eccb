#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "driver_shim/hosting/server.h"
#include "driver_shim/hosting/server/clients.h"
#include "driver_shim/hosting/server/file_table.h"

namespace hcasim::hosting {

// What every connection shares.
class Kernel {
 public:
  // `on_listen` is called inside the simulation.
  Kernel(sim::Scheduler& simulation_scheduler, const ServerOptions& options,
         std::function<void()> on_listen);

  // The one object for all threads of a program. `image` changes with exec.
  std::shared_ptr<HostedProcess> process(pid_t pid, std::uint64_t image, Descriptor mem);

 private:
  Iommus iommus_;
  std::map<std::pair<pid_t, std::uint64_t>, std::weak_ptr<HostedProcess>> processes_;

 public:
  sim::Scheduler& scheduler;
  const bool timed;
  const std::function<void()> announce_listener;
  boost::asio::io_context io{1};
  Clients clients;
  const std::unique_ptr<Pacer> pacer;
  FileTable files;
  std::vector<std::string> unfinished_calls;
};

}  // namespace hcasim::hosting
