#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "scenarios/engine/results.h"
#include "tools/sweep/recipe.h"
#include "tools/sweep/shard.h"

namespace hcasim::tools {

// A journal's first record.
struct JournalHeading {
  Recipe recipe;
  Shard shard;
};

// A point's captures and traces, by name, with their sizes.
using FileSizes = std::map<std::string, std::uint64_t>;

// Each later record. One replaces any before it with the same point and variant.
struct PointRecord {
  std::size_t point = 0;  // among those of all scenarios
  std::string variant;    // empty, but for a run of --sensitivity
  scenarios::PointResult result;
  bool cut_short = false;
  FileSizes files;
};

}  // namespace hcasim::tools
