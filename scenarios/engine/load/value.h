#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/engine/scenario_location.h"

namespace hcasim::scenarios {

// A Location that is cheap to keep for each of a million values.
struct Place {
  std::shared_ptr<const std::string> source;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  Location location() const { return {*source, line, column}; }
};

// Values never change, so aliases and the points of a sweep share them.
struct Value;
using ValuePtr = std::shared_ptr<const Value>;

struct Entry {
  std::string key;
  Place place;  // of the key
  ValuePtr value;
};

// A node of a YAML document, with its aliases and merge keys resolved.
struct Value {
  enum class Kind { nothing, scalar, list, map };

  const Entry* find(std::string_view key) const;

  Kind kind = Kind::nothing;
  Place place;
  std::string text;             // of a scalar
  std::vector<ValuePtr> items;  // of a list
  std::vector<Entry> entries;   // of a map, as ordered in the file; no two have the same key
};

// On one line, as in "{drop: {nth: 1}}".
std::string to_string(const Value& value);

}  // namespace hcasim::scenarios
