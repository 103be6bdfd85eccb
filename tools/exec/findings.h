#pragma once

#include <string>
#include <vector>

#include "scenarios/engine/results.h"
#include "tools/exec/exec.h"

// What `hcasim exec` says of the provider.
namespace hcasim::tools {

// Throws UsageError for a name after --allow that is no rule's.
void check_allowed_rules(const ExecArguments& arguments);

// Prints the findings that are not allowed. With --strict they are failures, and it gives false.
bool judge_findings(const ExecArguments& arguments, scenarios::PointResult& result);

// Prints and notes the calls in which a signal found the program's threads.
void name_unfinished_calls(const std::vector<std::string>& calls, scenarios::PointResult& result);

}  // namespace hcasim::tools
