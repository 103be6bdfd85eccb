#pragma once

#include <array>
#include <optional>
#include <utility>

#include "sim/invariant.h"

// Pairs a card's codes with the verbs' names.
namespace hcasim::mellanox {

template <typename Name, typename Code, std::size_t Size>
using Table = std::array<std::pair<Name, Code>, Size>;

template <typename Name, typename Code, std::size_t Size>
Code find_code(const Table<Name, Code, Size>& table, Name wanted) {
  for (const auto& [name, code] : table) {
    if (name == wanted) return code;
  }
  broken_invariant("every name has a code");
}

template <typename Name, typename Code, std::size_t Size>
std::optional<Name> find_name(const Table<Name, Code, Size>& table, Code wanted) {
  for (const auto& [name, code] : table) {
    if (code == wanted) return name;
  }
  return std::nullopt;
}

}  // namespace hcasim::mellanox
