#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "driver_shim/verbs/context.h"
#include "scenarios/embed/setup.h"

namespace hcasim::embed {

struct Results {
  bool passed() const { return failures.empty(); }

  std::vector<std::string> failures;
  std::map<std::string, double> metrics;  // those of every scenario, and the recorded ones
  std::vector<std::string> notes;         // such as that a fault never struck
};

struct TestbedOptions {
  std::optional<std::filesystem::path> pcap;  // the file to capture packets in
};

// Hosts, cards, drivers and a fabric, for a workload that is written against the verbs.
// It leaves SystemC's kernel alone, so a program may make any number, from main() or sc_main().
class Testbed {
 public:
  explicit Testbed(const Setup& setup, const TestbedOptions& options = {});
  Testbed(const Testbed&) = delete;
  Testbed& operator=(const Testbed&) = delete;
  ~Testbed();

  // Starts a simulated thread, once the drivers have booted. The run lasts until every one has
  // returned. A std::exception that leaves it fails the run.
  void spawn(const std::string& name, std::function<void()> body);
  // The same for a thread that need not return, such as a server's loop.
  void spawn_service(const std::string& name, std::function<void()> body);

  // These three are for threads.

  // A new context on the node's card, which lasts as long as the testbed.
  verbs::Context& open(std::string_view node);
  // Takes two new RC or UC QPs to RTS. By default they use the fabric's MTU, and as many
  // outstanding reads as both cards allow.
  void connect(verbs::Qp& active, verbs::Qp& passive,
               const std::optional<verbs::ConnectionSettings>& settings = {});
  // Ends the set-up: lets its packets drain, arms the faults and starts the metrics. Another call
  // restarts the metrics only, as after a warm-up.
  void start_measuring();

  void record(std::string metric, double value);

  // Once only. Threads that have not returned by its end are unwound.
  Results run();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hcasim::embed
