#include "driver_shim/verbs/limits.h"

#include <algorithm>

#include "driver_shim/verbs/page_layout.h"
#include "models/host/pages.h"

namespace hcasim::verbs {

// Linux counts pages, so it takes an empty range that starts inside one.
bool is_valid_place(const RegionSpec& spec) {
  const std::uint32_t offset = host::offset_in_page(spec.address);
  if (offset != spec.iova % host::page_size) return false;
  if (spec.length == 0) return offset != 0;
  return is_valid_range(raw(spec.address), spec.length) && is_valid_range(spec.iova, spec.length);
}

bool is_valid_page_list(const PhysicalRegionSpec& spec) {
  constexpr std::uint8_t log_largest_listed = 31;
  if (spec.log_page_size < log_host_page_size || spec.log_page_size > log_largest_listed)
    return false;
  const std::uint64_t size = std::uint64_t{1} << spec.log_page_size;
  const auto aligned = [size](host::BusAddress page) { return raw(page) % size == 0; };
  return !spec.pages.empty() && std::ranges::all_of(spec.pages, aligned) &&
         spec.length <= spec.pages.size() * size - spec.iova % size;
}

bool is_within_limits(const QpAttributes& change, const DeviceAttributes& card) {
  const auto& alternate = change.alternate_path;
  return change.port.value_or(first_port) == first_port &&
         change.pkey_index.value_or(0) < card.max_pkeys &&
         (!alternate || alternate->pkey_index < card.max_pkeys) &&
         change.path_mtu.value_or(0) <= card.max_mtu &&
         change.max_rd_atomic.value_or(0) <= card.max_qp_init_rd_atom &&
         change.max_dest_rd_atomic.value_or(0) <= card.max_qp_rd_atom;
}

}  // namespace hcasim::verbs
