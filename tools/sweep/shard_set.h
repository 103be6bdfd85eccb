#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/sweep/journal.h"

namespace hcasim::tools {

struct StoredShard {
  std::filesystem::path folder() const { return journal.parent_path(); }

  std::filesystem::path journal;
  Journal::Records records;
};

// A whole run, as its shards hold it.
struct ShardSet {
  StoredShard& holder_of(std::size_t point) {
    return shards[Shard::holding(point, shards.size()).number - 1];
  }

  Plan plan;
  std::vector<StoredShard> shards;  // in order
};

// Reads the shards in each folder, or else beneath it. Throws UsageError unless they are those of
// one run, each once and complete.
ShardSet read_shards(const std::vector<std::string>& folders);

}  // namespace hcasim::tools
