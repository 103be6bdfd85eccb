#pragma once

#include <optional>
#include <string>
#include <vector>

namespace hcasim::tools {

struct ExecArguments {
  std::vector<std::string> program;  // and its arguments; never empty
  std::optional<std::string> server;
  std::string device = "connectx3";
  std::optional<std::string> scenario;  // in place of `device`
  std::optional<std::string> out;
  bool pcap = false;  // only with `out`
  bool timed = false;
  bool quiet = false;
  bool strict = false;             // a finding that is not allowed fails the run
  std::vector<std::string> allow;  // names of rules
  bool store_order = false;
  bool no_check = false;
};

// `hcasim exec`. Gives the exit status. It throws only for bad usage, before anything is started.
int exec_command(const ExecArguments& arguments);

}  // namespace hcasim::tools
