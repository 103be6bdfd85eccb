#pragma once

#include <cstdint>

#include "driver_shim/verbs/addressing.h"

// A QP's AddressPath and a WQE's DatagramSegment hold a path in fields of the same names.
namespace hcasim::mellanox {

inline constexpr int static_rate_offset = 5;

// As in Linux, a value that is too wide for its field loses its high bits.
template <typename L>
void set_path(L& layout, const verbs::Path& path) {
  layout.template set<typename L::remote_lid>(path.dlid);
  layout.template set<typename L::service_level>(path.service_level & L::service_level::max);
  layout.template set<typename L::source_path_bits>(path.source_path_bits &
                                                    L::source_path_bits::max);
  if (path.static_rate != 0) {
    layout.template set<typename L::static_rate>(
        static_cast<std::uint8_t>(path.static_rate + static_rate_offset));
  }
  if (!path.grh) return;
  layout.template set<typename L::grh>(true);
  layout.template set<typename L::gid_index>(path.grh->sgid_index);
  layout.template set<typename L::hop_limit>(path.grh->hop_limit);
  layout.template set<typename L::traffic_class>(path.grh->traffic_class);
  layout.template set<typename L::flow_label>(path.grh->flow_label & L::flow_label::max);
  layout.template set<typename L::remote_gid_prefix>(path.grh->dgid.prefix);
  layout.template set<typename L::remote_guid>(path.grh->dgid.guid);
}

template <typename L>
verbs::Path path_of(const L& layout) {
  const std::uint8_t rate = layout.template get<typename L::static_rate>();
  verbs::Path path{
      .dlid = layout.template get<typename L::remote_lid>(),
      .service_level = layout.template get<typename L::service_level>(),
      .source_path_bits = layout.template get<typename L::source_path_bits>(),
      .static_rate = static_cast<std::uint8_t>(rate == 0 ? 0 : rate - static_rate_offset)};
  if (!layout.template get<typename L::grh>()) return path;
  path.grh = verbs::GlobalRoute{.dgid = {layout.template get<typename L::remote_gid_prefix>(),
                                         layout.template get<typename L::remote_guid>()},
                                .flow_label = layout.template get<typename L::flow_label>(),
                                .sgid_index = layout.template get<typename L::gid_index>(),
                                .hop_limit = layout.template get<typename L::hop_limit>(),
                                .traffic_class = layout.template get<typename L::traffic_class>()};
  return path;
}

}  // namespace hcasim::mellanox
