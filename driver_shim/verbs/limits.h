#pragma once

#include <cstdint>

#include "driver_shim/verbs/attributes.h"
#include "driver_shim/verbs/qp_attributes.h"
#include "driver_shim/verbs/specs.h"

// What any driver checks before it troubles its card.
namespace hcasim::verbs {

constexpr bool is_valid_access(Access access) {
  return !hca::needs_local_write(access) || allows(access, Access::local_write);
}

constexpr bool is_valid_range(std::uint64_t start, std::uint64_t length) {
  return length != 0 && start + (length - 1) >= start;
}

// A window can make a region's memory writable, too.
constexpr bool lets_card_write(Access access) {
  return allows(access, Access::local_write) || allows(access, Access::mw_bind);
}

bool is_valid_place(const RegionSpec& spec);
bool is_valid_page_list(const PhysicalRegionSpec& spec);
// True if the card has the port, P_Key entries, MTU and read depths that `change` asks for.
bool is_within_limits(const QpAttributes& change, const DeviceAttributes& card);

}  // namespace hcasim::verbs
