#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/base/status.h"

namespace hcasim::tools {

struct MergeArguments {
  std::vector<std::string> folders;  // each holds shards, or has them somewhere beneath it
  std::string out;
  std::optional<std::string> baseline;
  bool update_baseline = false;  // only with `baseline`
};

// `hcasim merge`. It prints and writes what one local run would have. Nothing is written unless
// every shard of one run is there and complete. The shards are left as they are.
ExitStatus merge_command(const MergeArguments& arguments);

}  // namespace hcasim::tools
