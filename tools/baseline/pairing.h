#pragma once

#include <filesystem>
#include <map>
#include <set>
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

// The keys of the stored scenarios whose files are still there, though the run was not given them.
// A comparison passes over these and an update keeps them. Any other that the run lacks is missing.
std::set<std::string> left_out(const Run& run, const Records& stored);

// The run's figures, the scenarios that it left out, and the other points of a pinned sweep.
Records updated(const Records& stored, const Run& run);

}  // namespace hcasim::tools::baseline
