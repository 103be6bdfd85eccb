#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/command/status.h"

namespace hcasim::tools {

struct RunArguments {
  std::vector<std::string> inputs;
  std::vector<std::string> assignments;  // KEY=VALUE
  std::optional<std::string> out;
  std::optional<std::string> seed;
  std::optional<unsigned> jobs;
  bool every_cycle = false;
  bool no_check = false;
  bool sensitivity = false;
  bool pcap = false;  // only with `out`
};

// `hcasim run`. Nothing is simulated or written unless every point of every file is good.
ExitStatus run_command(const RunArguments& arguments);

}  // namespace hcasim::tools
