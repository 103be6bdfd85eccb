#include "driver_shim/subnet/own_node.h"

#include <algorithm>
#include <string_view>

#include "models/mlx4/firmware/link_info.h"

namespace hcasim::subnet {
namespace {

constexpr SubnetAttribute sm_info_attribute{0x20};
constexpr std::uint32_t is_sm = 1U << 1;  // among a port's capabilities

struct SmInfo : sim::Layout<SmInfo, 24> {
  static constexpr std::uint8_t master = 3;

  using guid = Quad<std::uint64_t, 0>;
  using state = Byte<std::uint8_t, 20, 3, 0>;
};

NodeInfo own_info(Lid lid) {
  NodeInfo info;
  info.set<NodeInfo::base_version>(1);
  info.set<NodeInfo::class_version>(1);
  info.set<NodeInfo::node_type>(NodeInfo::channel_adapter);
  info.set<NodeInfo::ports>(1);
  info.set<NodeInfo::system_image_guid>(verbs::guid_of(lid));
  info.set<NodeInfo::node_guid>(verbs::guid_of(lid));
  info.set<NodeInfo::port_guid>(verbs::guid_of(lid));
  info.set<NodeInfo::pkeys>(1);
  info.set<NodeInfo::local_port>(verbs::first_port);
  return info;
}

PortInfo own_port(Lid lid, fabric::LinkKind link) {
  PortInfo port = mlx4::link_info(link);
  port.set<PortInfo::gid_prefix>(verbs::default_subnet_prefix);
  port.set<PortInfo::lid>(lid);
  port.set<PortInfo::sm_lid>(lid);
  port.set<PortInfo::capabilities>(is_sm);
  port.set<PortInfo::state>(PortInfo::active);
  port.set<PortInfo::physical_state>(PortInfo::link_up);
  port.set<PortInfo::has_extended_speeds>(true);
  port.set<PortInfo::subnet_timeout>(packet_lifetime);
  return port;
}

SmInfo sm_info(const Node& node) {
  SmInfo info;
  info.set<SmInfo::guid>(node.gid().guid);
  info.set<SmInfo::state>(SmInfo::master);
  return info;
}

}  // namespace

Node own_node(Lid lid, fabric::LinkKind link) {
  Node node{.info = own_info(lid), .port = own_port(lid, link)};
  std::ranges::copy(std::string_view{"hcasim subnet manager"}, node.description.bytes.begin());
  return node;
}

Mad answer_own_smp(const Node& node, const Mad& request) {
  if (request.get<Mad::base_version>() != 1 || request.get<Mad::class_version>() != 1) {
    return response_to(request, Status::bad_version);
  }
  if (method_of(request) != Method::get) return response_to(request, Status::unsupported_attribute);

  Mad response = response_to(request, Status::success);
  const SubnetAttribute attribute = request.get<Mad::subnet_attribute>();
  if (attribute == SubnetAttribute::node_info) {
    response.set_data(node.info);
  } else if (attribute == SubnetAttribute::node_description) {
    response.set_data(node.description);
  } else if (attribute == SubnetAttribute::port_info) {
    response.set_data(node.port);
  } else if (attribute == sm_info_attribute) {
    response.set_data(sm_info(node));
  } else {
    response.set<Mad::status>(raw(Status::unsupported_attribute));
  }
  return response;
}

}  // namespace hcasim::subnet
