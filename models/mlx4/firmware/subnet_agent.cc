#include "models/mlx4/firmware/subnet_agent.h"

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <string_view>

#include "models/mlx4/capabilities.h"
#include "models/mlx4/firmware/link_info.h"
#include "models/mlx4/layouts/codes.h"

namespace hcasim::mlx4 {
namespace {

using fabric::LinkKind;
using hca::Counter;
using hca::PortState;

constexpr std::uint32_t pkey_blocks = (1U << log_max_pkeys) / PkeyBlock::entries;
constexpr std::uint32_t guid_blocks = (1U << log_max_gids) / 8;

NodeDescription first_description() {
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

template <typename Attribute, typename Field>
Attribute with_only(typename Field::Type value) {
  Attribute attribute;
  attribute.template set<Field>(value);
  return attribute;
}

PkeyBlock pkey_block(const hca::PkeyTable& pkeys, std::uint32_t number) {
  PkeyBlock block;
  for (std::size_t i = 0; i < PkeyBlock::entries; ++i) {
    boost::endian::store_big_u16(&block.bytes.at(2 * i),
                                 pkeys.at(std::size_t{number} * PkeyBlock::entries + i));
  }
  return block;
}

// A manager takes a port up a step at a time, and may repeat itself.
bool may_ask_for(std::uint8_t wanted, PortState present) {
  if (wanted == PortInfo::no_change || wanted == PortInfo::down) return true;
  if (wanted != PortInfo::armed && wanted != PortInfo::active) return false;
  return wanted == raw(present) || wanted == raw(present) + 1;
}

}  // namespace

SubnetAgent::SubnetAgent(hca::Engine& engine, const fabric::Port& port)
    : engine_{engine}, port_{port} {
  reset();
}

void SubnetAgent::reset() {
  settings_ = {.gid_prefix = default_subnet_prefix,
               .subnet_timeout = 18,
               .description = first_description()};
  if (!port_.is_managed()) {
    settings_.lid = port_.lid();
    settings_.sm_lid = fabric::lid_of_node(0);
  }
  tell_engine();
  close();
}

void SubnetAgent::open() {
  if (state_ == PortState::down) train_link();
}

void SubnetAgent::reset_qkey_violations() {
  qkey_violations_before_ = engine_.counters()[Counter::qkey_violations];
}

// With no manager to wait for, the engine carries packets whatever the port's state.
void SubnetAgent::enter(PortState state) {
  state_ = state;
  if (port_.is_managed()) engine_.set_port_state(state);
}

void SubnetAgent::train_link() {
  if (!port_.is_managed()) return enter(PortState::active);
  enter(PortState::initialize);
  port_.announce_link_up();
}

void SubnetAgent::tell_engine() {
  engine_.set_gid({settings_.gid_prefix, port_guid(port_.lid())});
  engine_.set_pkeys(settings_.pkeys);
}

// The answer to a Set is the attribute as it then stands.
std::uint16_t SubnetAgent::answer(Mad& mad) {
  if (mad.get<Mad::method>() == Mad::get_method) return get(mad);
  if (mad.get<Mad::method>() != Mad::set_method) return Mad::unsupported;
  const std::uint16_t status = set(mad);
  get(mad);
  return status;
}

std::uint16_t SubnetAgent::get(Mad& mad) const {
  const std::uint32_t modifier = mad.get<Mad::attribute_modifier>();
  switch (mad.get<Mad::subnet_attribute>()) {
    case SubnetAttribute::node_description: mad.set_data(settings_.description); return 0;
    case SubnetAttribute::node_info: mad.set_data(node_info(port_.lid())); return 0;
    case SubnetAttribute::port_info: mad.set_data(port_info()); return 0;
    case SubnetAttribute::lane_table: mad.set_data(LaneTable{}); return 0;
    case SubnetAttribute::guid_info:
      if (modifier >= guid_blocks) return Mad::invalid_value;
      mad.set_data(
          with_only<GuidBlock, GuidBlock::first>(modifier == 0 ? port_guid(port_.lid()) : 0));
      return 0;
    case SubnetAttribute::pkey_table:
      if (modifier >= pkey_blocks) return Mad::invalid_value;
      mad.set_data(pkey_block(settings_.pkeys, modifier));
      return 0;
    case SubnetAttribute::extended_port_info:
      mad.set_data(with_only<ExtendedPortInfo, ExtendedPortInfo::fdr10>(port_.link_kind() ==
                                                                        LinkKind::fdr10));
      return 0;
  }
  return Mad::unsupported;
}

PortInfo SubnetAgent::port_info() const {
  PortInfo info = link_info(port_.link_kind());
  info.set<PortInfo::gid_prefix>(settings_.gid_prefix);
  info.set<PortInfo::lid>(settings_.lid);
  info.set<PortInfo::sm_lid>(settings_.sm_lid);
  info.set<PortInfo::sm_service_level>(settings_.sm_service_level);
  info.set<PortInfo::subnet_timeout>(settings_.subnet_timeout);
  info.set<PortInfo::capabilities>(settings_.capabilities);
  info.set<PortInfo::has_extended_speeds>(true);
  info.set<PortInfo::state>(raw(state()));
  info.set<PortInfo::physical_state>(state() == PortState::down ? PortInfo::polling
                                                                : PortInfo::link_up);
  const hca::Counters& counters = engine_.counters();
  set_count<PortInfo::pkey_violations>(
      info, counters[Counter::pkey_violations] - pkey_violations_before_);
  set_count<PortInfo::qkey_violations>(
      info, counters[Counter::qkey_violations] - qkey_violations_before_);
  return info;
}

std::uint16_t SubnetAgent::set(const Mad& mad) {
  const auto status_if = [](bool valid) { return valid ? std::uint16_t{0} : Mad::invalid_value; };
  switch (mad.get<Mad::subnet_attribute>()) {
    case SubnetAttribute::port_info: return status_if(set_port_info(mad.data<PortInfo>()));
    case SubnetAttribute::pkey_table:
      return status_if(set_pkeys(mad.get<Mad::attribute_modifier>(), mad.data<PkeyBlock>()));
    case SubnetAttribute::lane_table:  // there is only lane 0
      return status_if(mad.data<LaneTable>().get<LaneTable::lanes>() == 0);
    default: return Mad::unsupported;
  }
}

// The fabric routes by where a port is plugged in, so that is the only LID that it can be given.
bool SubnetAgent::set_port_info(const PortInfo& given) {
  const std::uint8_t wanted = given.get<PortInfo::state>();
  const std::uint8_t physical = given.get<PortInfo::physical_state>();
  if (given.get<PortInfo::lid>() != port_.lid() || given.get<PortInfo::lmc>() != 0 ||
      given.get<PortInfo::m_key>() != 0 || !may_ask_for(wanted, state()) ||
      (physical != PortInfo::no_change && physical != PortInfo::polling)) {
    return false;
  }
  settings_.gid_prefix = given.get<PortInfo::gid_prefix>();
  settings_.lid = port_.lid();
  settings_.sm_lid = given.get<PortInfo::sm_lid>();
  settings_.sm_service_level = given.get<PortInfo::sm_service_level>();
  settings_.subnet_timeout = given.get<PortInfo::subnet_timeout>();
  tell_engine();
  if (given.get<PortInfo::qkey_violations>() == 0) reset_qkey_violations();
  if (given.get<PortInfo::pkey_violations>() == 0) {
    pkey_violations_before_ = engine_.counters()[Counter::pkey_violations];
  }

  if (wanted == PortInfo::down || physical == PortInfo::polling) {
    if (state_ != PortState::down) train_link();
  } else if (wanted != PortInfo::no_change) {
    enter(PortState{wanted});
  }
  return true;
}

bool SubnetAgent::set_pkeys(std::uint32_t block, const PkeyBlock& given) {
  if (block >= pkey_blocks) return false;
  for (std::size_t i = 0; i < PkeyBlock::entries; ++i) {
    settings_.pkeys.at(std::size_t{block} * PkeyBlock::entries + i) =
        boost::endian::load_big_u16(&given.bytes.at(2 * i));
  }
  tell_engine();
  return true;
}

}  // namespace hcasim::mlx4
