#include "models/mlx4/firmware/management_agent.h"

#include <algorithm>
#include <string_view>

#include "models/mlx4/capabilities.h"
#include "models/mlx4/layouts/codes.h"

namespace hcasim::mlx4 {
namespace {

using fabric::LinkKind;
using hca::Counter;

template <typename Field, typename Attribute>
void set_count(Attribute& attribute, std::uint64_t count) {
  attribute.template set<Field>(static_cast<typename Field::Type>(std::min(count, Field::max)));
}

NodeDescription node_description() {
  NodeDescription description;
  std::ranges::copy(std::string_view{"hcasim ConnectX-3"}, description.bytes.begin());
  return description;
}

NodeInfo node_info(hca::Lid lid) {
  NodeInfo info;
  info.set<NodeInfo::base_version>(1);
  info.set<NodeInfo::class_version>(1);
  info.set<NodeInfo::node_type>(NodeInfo::channel_adapter);
  info.set<NodeInfo::ports>(only_port);
  info.set<NodeInfo::system_image_guid>(node_guid(lid));
  info.set<NodeInfo::node_guid>(node_guid(lid));
  info.set<NodeInfo::port_guid>(port_guid(lid));
  info.set<NodeInfo::pkeys>(1U << log_max_pkeys);
  info.set<NodeInfo::device_id>(4099);
  info.set<NodeInfo::revision>(1);
  info.set<NodeInfo::local_port>(only_port);
  info.set<NodeInfo::vendor_id>(static_cast<std::uint32_t>(node_guid(lid) >> 40));
  return info;
}

std::uint8_t speed_code(LinkKind link) {
  if (link == LinkKind::sdr) return 1;
  return link == LinkKind::ddr ? 2 : 4;
}

PortInfo port_info(const PortStatus& port) {
  PortInfo info;
  info.set<PortInfo::gid_prefix>(default_subnet_prefix);
  info.set<PortInfo::lid>(port.lid);
  info.set<PortInfo::sm_lid>(fabric::lid_of_node(0));
  info.set<PortInfo::has_extended_speeds>(true);
  info.set<PortInfo::local_port>(only_port);
  info.set<PortInfo::width>(PortInfo::four_lanes);
  info.set<PortInfo::state>(port.active ? PortInfo::active : PortInfo::down);
  info.set<PortInfo::physical_state>(port.active ? PortInfo::link_up : PortInfo::polling);
  info.set<PortInfo::speed>(speed_code(port.link));
  info.set<PortInfo::extended_speed>(port.link == LinkKind::fdr ? 1 : 0);
  info.set<PortInfo::active_mtu>(mtu_code(4096));
  info.set<PortInfo::max_mtu>(mtu_code(4096));
  info.set<PortInfo::vl_capability>(1);
  info.set<PortInfo::guids>(1U << log_max_gids);
  info.set<PortInfo::subnet_timeout>(18);
  set_count<PortInfo::pkey_violations>(info, port.counters[Counter::pkey_violations]);
  set_count<PortInfo::qkey_violations>(info, port.counters[Counter::qkey_violations]);
  return info;
}

template <typename Attribute, typename Field>
Attribute with_only(typename Field::Type value) {
  Attribute attribute;
  attribute.template set<Field>(value);
  return attribute;
}

bool get_subnet_attribute(Mad& mad, const PortStatus& port) {
  const bool first_block = mad.get<Mad::attribute_modifier>() == 0;
  switch (mad.get<Mad::subnet_attribute>()) {
    case SubnetAttribute::node_description: mad.set_data(node_description()); return true;
    case SubnetAttribute::node_info: mad.set_data(node_info(port.lid)); return true;
    case SubnetAttribute::port_info: mad.set_data(port_info(port)); return true;
    case SubnetAttribute::guid_info:
      mad.set_data(with_only<GuidBlock, GuidBlock::first>(first_block ? port_guid(port.lid) : 0));
      return true;
    case SubnetAttribute::pkey_table:
      mad.set_data(with_only<PkeyBlock, PkeyBlock::first>(first_block ? pkey_at(0) : 0));
      return true;
    case SubnetAttribute::extended_port_info:
      mad.set_data(
          with_only<ExtendedPortInfo, ExtendedPortInfo::fdr10>(port.link == LinkKind::fdr10));
      return true;
  }
  return false;
}

ClassPortInfo class_port_info() {
  ClassPortInfo info;
  info.set<ClassPortInfo::base_version>(1);
  info.set<ClassPortInfo::class_version>(1);
  info.set<ClassPortInfo::has_extended_counters>(true);
  return info;
}

template <typename Attribute>
Attribute traffic_counters(const hca::Counters& counters) {
  auto all = with_only<Attribute, typename Attribute::port>(only_port);
  set_count<typename Attribute::words_sent>(all, counters[Counter::words_sent]);
  set_count<typename Attribute::words_received>(all, counters[Counter::words_received]);
  set_count<typename Attribute::packets_sent>(all, counters[Counter::packets_sent]);
  set_count<typename Attribute::packets_received>(all, counters[Counter::packets_received]);
  return all;
}

PortCounters port_counters(const hca::Counters& counters) {
  auto all = traffic_counters<PortCounters>(counters);
  set_count<PortCounters::link_downed>(all, counters[Counter::link_downed]);
  set_count<PortCounters::receive_errors>(all, counters[Counter::receive_errors]);
  set_count<PortCounters::send_discards>(all, counters[Counter::send_discards]);
  return all;
}

ExtendedPortCounters extended_port_counters(const hca::Counters& counters) {
  using Extended = ExtendedPortCounters;
  auto all = traffic_counters<Extended>(counters);
  const std::uint64_t sent = counters[Counter::multicast_sent];
  const std::uint64_t received = counters[Counter::multicast_received];
  all.set<Extended::multicast_sent>(sent);
  all.set<Extended::multicast_received>(received);
  all.set<Extended::unicast_sent>(counters[Counter::packets_sent] - sent);
  all.set<Extended::unicast_received>(counters[Counter::packets_received] - received);
  return all;
}

bool get_performance_attribute(Mad& mad, const hca::Counters& counters) {
  switch (mad.get<Mad::performance_attribute>()) {
    case PerformanceAttribute::class_port_info: mad.set_data(class_port_info()); return true;
    case PerformanceAttribute::port_counters: mad.set_data(port_counters(counters)); return true;
    case PerformanceAttribute::port_counters_extended:
      mad.set_data(extended_port_counters(counters));
      return true;
  }
  return false;
}

bool get_attribute(Mad& mad, const PortStatus& port) {
  switch (mad.get<Mad::management_class>()) {
    case MadClass::subnet:
    case MadClass::directed_subnet: return get_subnet_attribute(mad, port);
    case MadClass::performance: return get_performance_attribute(mad, port.counters);
  }
  return false;
}

}  // namespace

Mad answer_mad(Mad request, const PortStatus& port) {
  const bool known = request.get<Mad::method>() == Mad::get_method && get_attribute(request, port);
  request.set<Mad::response>(true);
  request.set<Mad::method>(Mad::get_method);
  request.set<Mad::status>(known ? 0 : Mad::unsupported);
  return request;
}

}  // namespace hcasim::mlx4
