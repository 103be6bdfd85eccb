#include "driver_shim/subnet/activation.h"

namespace hcasim::subnet {
namespace {

Mad smp(Method method, SubnetAttribute attribute) {
  Mad mad;
  mad.set<Mad::base_version>(1);
  mad.set<Mad::management_class>(MadClass::subnet);
  mad.set<Mad::class_version>(1);
  mad.set<Mad::method>(raw(method));
  mad.set<Mad::subnet_attribute>(attribute);
  return mad;
}

Mad set_port(PortInfo port, std::uint8_t state) {
  port.set<PortInfo::state>(state);
  port.set<PortInfo::physical_state>(PortInfo::no_change);
  Mad mad = smp(Method::set, SubnetAttribute::port_info);
  mad.set<Mad::attribute_modifier>(port.get<PortInfo::local_port>());
  mad.set_data(port);
  return mad;
}

}  // namespace

Mad Activation::start() { return smp(Method::get, SubnetAttribute::node_info); }

std::optional<Mad> Activation::after(const Mad& response) {
  // The port may have been reset, or have carried out a Set whose first response was lost.
  if (status_of(response) != Status::success) return start();

  switch (response.get<Mad::subnet_attribute>()) {
    case SubnetAttribute::node_info:
      node_.info = response.data<NodeInfo>();
      return smp(Method::get, SubnetAttribute::node_description);
    case SubnetAttribute::node_description:
      node_.description = response.data<NodeDescription>();
      return smp(Method::get, SubnetAttribute::port_info);
    case SubnetAttribute::port_info: node_.port = response.data<PortInfo>(); return next_change();
    default: return start();
  }
}

bool Activation::is_addressed() const {
  return node_.lid() == lid_ && node_.port.get<PortInfo::sm_lid>() == manager_;
}

std::optional<Mad> Activation::next_change() const {
  PortInfo port = node_.port;
  const std::uint8_t state = port.get<PortInfo::state>();
  if (state == PortInfo::down) return std::nullopt;
  if (!is_addressed()) {
    port.set<PortInfo::gid_prefix>(verbs::default_subnet_prefix);
    port.set<PortInfo::lid>(lid_);
    port.set<PortInfo::lmc>(0);
    port.set<PortInfo::sm_lid>(manager_);
    port.set<PortInfo::sm_service_level>(0);
    port.set<PortInfo::active_mtu>(port.get<PortInfo::max_mtu>());
    port.set<PortInfo::subnet_timeout>(packet_lifetime);
    return set_port(port, PortInfo::no_change);
  }
  if (state == PortInfo::active) return std::nullopt;
  return set_port(port, state == PortInfo::armed ? PortInfo::active : PortInfo::armed);
}

}  // namespace hcasim::subnet
