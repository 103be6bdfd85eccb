#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/exec/report_options.h"

namespace hcasim::tools {

struct ExecArguments {
  std::vector<std::string> program;  // and its arguments; never empty
  std::optional<std::string> server;
  std::string device = "connectx3";
  std::optional<std::string> scenario;  // in place of `device`
  ReportOptions report;
  bool timed = false;
  bool store_order = false;
  bool no_check = false;
};

// `hcasim exec`. Gives the exit status. It throws only for bad usage, before anything is started.
int exec_command(const ExecArguments& arguments);

}  // namespace hcasim::tools
