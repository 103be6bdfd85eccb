#pragma once

#include "models/hca/descriptors.h"

namespace hcasim::mellanox {

// Of an AddressPath or a DatagramSegment.
template <typename L>
hca::Path path_of(const L& layout) {
  hca::Path path{.destination = layout.template get<typename L::remote_lid>(),
                 .service_level = layout.template get<typename L::service_level>()};
  if (!layout.template get<typename L::grh>()) return path;
  path.global = {.destination = {layout.template get<typename L::remote_gid_prefix>(),
                                 layout.template get<typename L::remote_guid>()},
                 .flow_label = layout.template get<typename L::flow_label>(),
                 .traffic_class = layout.template get<typename L::traffic_class>(),
                 .hop_limit = layout.template get<typename L::hop_limit>()};
  return path;
}

}  // namespace hcasim::mellanox
