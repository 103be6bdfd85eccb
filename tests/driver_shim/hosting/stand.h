#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "driver_shim/hosting/server.h"
#include "driver_shim/hosting/server/channel.h"
#include "driver_shim/hosting/server/clients.h"
#include "sim/simulation.h"

namespace hcasim::hosting {

class Program;
using Reports = std::vector<std::int64_t>;

// A server with one toy device, whose commands are phrases. Those that count give the count as
// their errno.
class Stand {
 public:
  static constexpr std::int64_t event_count = 20'000;

  explicit Stand(bool timed);
  Stand(const Stand&) = delete;
  Stand& operator=(const Stand&) = delete;
  ~Stand();

  // Runs each in a process of its own, until all have ended.
  void run(const std::vector<std::function<void(Program&)>>& bodies);

  std::filesystem::path folder;
  sim::Simulation simulation;
  Reports reports;
  Descriptor report_pipe;

 private:
  int releases_ = 0;
  std::unique_ptr<Server> server_;
};

// Speaks the protocol, as the preload library would.
class Program {
 public:
  explicit Program(const Stand& stand);

  ReplyMessage ask(protocol::Request request, std::string_view payload = {});
  Descriptor open();
  ReplyMessage command(const Descriptor& file, std::string_view phrase);
  int write(const Descriptor& file, std::string_view phrase) {
    return command(file, phrase).header.error;
  }
  void close(Descriptor file);
  // Adds to the stand's reports.
  void report(std::int64_t value) const;

 private:
  const Stand& stand_;
  Descriptor socket_;
};

}  // namespace hcasim::hosting
