#pragma once

#include <string>
#include <string_view>

#include "scenarios/engine/load/value.h"

namespace hcasim::scenarios {

// A value for a dotted path such as "workload.io_size" or "faults.0.drop.nth".
struct Override {
  std::string path;
  Place place;  // of the path
  ValuePtr value;
};

// Reads "PATH=VALUE", whose value is YAML. Errors in it, now or later, are said to be in `source`.
Override parse_override(std::string_view assignment, const std::string& source);

// Whether `path` leads to something inside `outer`.
bool is_beneath(std::string_view path, std::string_view outer);

// A copy of the document with one value replaced or added. The rest is shared.
ValuePtr overridden(const Value& document, const Override& change);

}  // namespace hcasim::scenarios
