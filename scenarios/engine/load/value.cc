#include "scenarios/engine/load/value.h"

#include <fmt/format.h>

#include <algorithm>

namespace hcasim::scenarios {

const Entry* Value::find(std::string_view key) const {
  const auto found = std::ranges::find(entries, key, &Entry::key);
  return found == entries.end() ? nullptr : &*found;
}

std::string to_string(const Value& value) {
  if (value.kind == Value::Kind::nothing) return "null";
  if (value.kind == Value::Kind::scalar) return value.text;
  std::vector<std::string> parts;
  parts.reserve(value.items.size() + value.entries.size());
  for (const ValuePtr& item : value.items) parts.push_back(to_string(*item));
  for (const Entry& entry : value.entries) {
    parts.push_back(entry.key + ": " + to_string(*entry.value));
  }
  if (value.kind == Value::Kind::list) return fmt::format("[{}]", fmt::join(parts, ", "));
  return fmt::format("{{{}}}", fmt::join(parts, ", "));
}

}  // namespace hcasim::scenarios
