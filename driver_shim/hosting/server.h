#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "driver_shim/hosting/device_file.h"
#include "models/host/config.h"

namespace boost::asio {
class io_context;
}
namespace hcasim::sim {
struct Simulation;
}

namespace hcasim::hosting {

struct ServerOptions {
  std::filesystem::path folder;  // private to this run and this user; the owner removes it
  host::CpuCosts cpu;            // what programs pay, when timed
  bool timed = false;            // programs run in lock step, and their clocks show simulated time
  std::function<void(const std::string&)> warn;
};

// Stands in for the kernel, for programs that have the preload library. Make it once the nodes have
// booted. Destroy it before them, and do not simulate after that.
class Server {
 public:
  // Listens on a socket in the folder, and lifts this process's soft limit on descriptors. Throws
  // std::system_error.
  Server(sim::Simulation& simulation, const ServerOptions& options);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  void add(CharacterDevice device);
  // Once for each card, in order: how many CQEs it has written. By that the library knows which
  // empty polls are worth a report.
  void publish_cqes(std::function<std::uint64_t()> count);
  // An empty folder, which programs see in place of /sys.
  std::filesystem::path sysfs() const;
  // The variables that programs need, apart from LD_PRELOAD. Programs must descend from this
  // process, and none of the server's descriptors survives exec.
  std::map<std::string, std::string> environment() const;

  // Called each time that a program starts to listen, on TCP or through a device file. The call
  // comes from the io_context, outside the simulation.
  void on_listen(std::function<void()> handler);

  // Called often, outside the simulation: after each message, and each stretch of simulating.
  void on_step(std::function<void()> handler);

  // For the owner's signals and timers. Only run() may run it.
  boost::asio::io_context& io();
  // Serves programs and advances the simulation until stop(), then releases the files of those that
  // have ended. Passes on what a handler or the simulation throws.
  void run();
  void stop();

  // For each thread that ended inside a provider: "the provider's VERB, called from PLACE".
  const std::vector<std::string>& unfinished_calls() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace hcasim::hosting
