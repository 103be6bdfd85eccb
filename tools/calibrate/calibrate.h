#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/base/status.h"

namespace hcasim::tools {

struct CalibrateArguments {
  std::vector<std::string> inputs;
  std::string device;
  std::optional<std::string> out;
  std::optional<std::string> link;
  std::optional<std::string> slot;
  std::optional<std::string> topology;
  std::optional<unsigned> jobs;
};

// `hcasim calibrate`. Throws UsageError or LoadError.
ExitStatus calibrate_command(const CalibrateArguments& arguments);

}  // namespace hcasim::tools
