#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/exec/report_options.h"

namespace hcasim::tools {

struct VmArguments {
  std::vector<std::string> program;   // and its arguments; never empty
  std::optional<std::string> kernel;  // only with `modules`
  std::vector<std::string> modules;
  std::vector<std::string> append;
  std::string memory = "1GiB";
  std::string timeout = "10m";
  bool no_drivers = false;
  bool console = false;
  ReportOptions report;
};

// `hcasim vm`. Gives the exit status. It throws only for bad usage, before anything is started.
int vm_command(const VmArguments& arguments);

}  // namespace hcasim::tools
