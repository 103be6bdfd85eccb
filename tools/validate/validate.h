#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/base/status.h"

namespace hcasim::tools {

struct ValidateArguments {
  std::string device;
  std::optional<std::string> libdir;
  std::vector<std::string> allow;
  std::vector<std::string> cases;  // or all
  std::optional<std::string> out;
  std::optional<unsigned> jobs;
  std::uint32_t seed = 0;
};

// `hcasim validate`
ExitStatus validate_command(const ValidateArguments& arguments);

}  // namespace hcasim::tools
