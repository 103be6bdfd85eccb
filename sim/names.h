#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace hcasim::sim {

// One row of the table that spells an enumeration. Each such enumeration has a function
// `names(T)` beside it that returns its table. A value's first row is its name; any later row
// is another accepted spelling.
template <typename T>
struct Name {
  T value;
  std::string_view text;
};

template <typename T>
using Names = std::span<const Name<T>>;

template <typename T>
std::string_view name_of(T value) {
  for (const Name<T>& name : names(T{})) {
    if (name.value == value) return name.text;
  }
  return "unknown";
}

// `text` must be in lower case.
template <typename T>
std::optional<T> named(std::string_view text) {
  for (const Name<T>& name : names(T{})) {
    if (name.text == text) return name.value;
  }
  return std::nullopt;
}

}  // namespace hcasim::sim
