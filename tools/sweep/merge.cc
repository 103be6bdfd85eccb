#include "tools/sweep/merge.h"

namespace hcasim::tools {

ExitStatus merge_command(const MergeArguments& /*arguments*/) {
  throw UsageError{"merge is not implemented yet"};
}

}  // namespace hcasim::tools
