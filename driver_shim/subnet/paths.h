#pragma once

#include <vector>

#include "driver_shim/subnet/directory.h"
#include "driver_shim/subnet/query.h"

namespace hcasim::subnet {

// Each ordered pair of ports has one path. Its MTU and rate are the best that the query allows.
std::vector<PathRecord> find_paths(const Directory& directory, const Query<PathRecord>& query);

}  // namespace hcasim::subnet
