#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "tools/baseline/baseline.h"

// Which stored scenario is which of a run's. A baseline holds no path from any fixed place, so the
// folder that its files lie in is inferred from the scenarios that the two have in common.
namespace hcasim::tools::baseline {

// One scenario of a run.
struct Entrant {
  Record record;
  bool is_pinned = false;  // --set has left out a part of its sweep
};

// By the absolute path of the file.
using Run = std::map<std::filesystem::path, Entrant>;

// From a run's file to its key among `stored`. The two have the same name. If several have, the
// file decides.
std::map<std::filesystem::path, std::string> pair_up(const Run& run, const Records& stored);

// The run's figures, and whatever of `stored` the run merely left out: the other points of a pinned
// sweep, and each scenario whose file is not seen to have gone.
Records updated(const Records& stored, const Run& run);

}  // namespace hcasim::tools::baseline
