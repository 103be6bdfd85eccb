#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "scenarios/engine/results.h"

namespace hcasim::hosting {
class Server;
}

namespace hcasim::scenarios {

struct Scenario;

struct HostingOptions {
  using Listener = std::function<void(const std::string&)>;

  std::filesystem::path folder;  // private to this run
  bool timed = false;
  std::optional<std::filesystem::path> pcap;
  bool check = true;
  Listener warn;
  Listener explain;  // hears why a card has refused a key, as it happens; may be empty
};

// A scenario's system, booted and offered to programs from outside. They see its nodes as the
// adapters of one machine: the node at index n has device number n and the address 127.0.0.1 + n.
class HostedSystem {
 public:
  // The scenario must outlive the system. Its workload is not read.
  HostedSystem(const Scenario& scenario, const HostingOptions& options);
  HostedSystem(const HostedSystem&) = delete;
  HostedSystem& operator=(const HostedSystem&) = delete;
  ~HostedSystem();

  hosting::Server& server();
  // So far.
  const std::vector<checker::Finding>& findings();
  // Once the server has stopped: ends the capture, and gives the metrics and notes.
  PointResult finish();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hcasim::scenarios
