#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/engine/results.h"

namespace hcasim::hca {
class Engine;
}
namespace hcasim::hosting::qemu {
class Bridge;
}

namespace hcasim::scenarios {

struct Scenario;

struct GuestOptions {
  std::optional<std::filesystem::path> pcap;
  bool check = true;
  // Hears why a card has refused a key, as it happens. It may be empty.
  std::function<void(const std::string&)> explain;
};

// A scenario's nodes, which must all be ConnectX-3s, as the cards of one virtual machine. Its
// kernel is their only driver.
class GuestSystem {
 public:
  // The scenario must outlive the system. Its workload and faults are not read.
  GuestSystem(const Scenario& scenario, const GuestOptions& options);
  GuestSystem(const GuestSystem&) = delete;
  GuestSystem& operator=(const GuestSystem&) = delete;
  ~GuestSystem();

  hosting::qemu::Bridge& bridge();
  // For observers.
  hca::Engine& engine(std::size_t node);
  // So far.
  const std::vector<checker::Finding>& findings();
  // Once the bridge has stopped: ends the capture, and gives the metrics and findings.
  PointResult finish();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hcasim::scenarios
