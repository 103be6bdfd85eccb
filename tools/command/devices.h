#pragma once

#include <optional>
#include <string>

#include "tools/base/status.h"

namespace hcasim::tools {

// `hcasim devices [NAME|FILE]`. Throws UsageError or LoadError.
ExitStatus devices_command(const std::optional<std::string>& name);

}  // namespace hcasim::tools
