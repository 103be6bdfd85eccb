#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "models/hca/descriptors.h"
#include "models/mthca/layouts/mpt.h"

namespace hcasim::mthca {

// Where each table lies, from the start of Tavor's own memory or of the host's that Arbel is lent.
namespace table_map {
inline constexpr std::uint32_t qp_context_bytes = 256;
inline constexpr std::uint64_t translations = 0;
inline constexpr std::uint64_t keys = std::uint64_t{MttEntry::size} << log_translations;
inline constexpr std::uint64_t qps = keys + std::uint64_t{MptEntry::size} * key_table.entries;
inline constexpr std::uint64_t bytes = qps + std::uint64_t{qp_context_bytes} * qp_table.entries;

constexpr std::uint64_t translation(std::uint64_t index) {
  return translations + index * MttEntry::size;
}
constexpr std::uint64_t key(std::uint64_t index) { return keys + index * MptEntry::size; }
constexpr std::uint64_t qp(std::uint64_t number) { return qps + number * qp_context_bytes; }
}  // namespace table_map

// What the driver has told the front end.
struct Tables {
  using GroupName = std::pair<std::uint64_t, std::uint64_t>;  // the halves of a GID

  std::optional<host::BusAddress> base;
  std::map<GroupName, hca::GroupMembers> groups;
};

}  // namespace hcasim::mthca
