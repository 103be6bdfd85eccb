#pragma once

#include "tools/base/status.h"
#include "tools/sweep/run_arguments.h"

namespace hcasim::tools {

// `hcasim run`. Nothing is simulated or written unless every point of every file is good.
ExitStatus run_command(const RunArguments& arguments);

}  // namespace hcasim::tools
