#include "models/mlx4/firmware/link_info.h"

#include "models/mlx4/capabilities.h"
#include "models/mlx4/layouts/codes.h"

namespace hcasim::mlx4 {
namespace {

using fabric::LinkKind;

std::uint8_t speed_code(LinkKind link) {
  if (link == LinkKind::sdr) return 1;
  return link == LinkKind::ddr ? 2 : 4;
}

}  // namespace

PortInfo link_info(LinkKind link) {
  const std::uint8_t speed = speed_code(link);
  const auto and_slower = static_cast<std::uint8_t>(2 * speed - 1);
  const std::uint8_t extended_speed = link == LinkKind::fdr ? 1 : 0;
  PortInfo info;
  info.set<PortInfo::local_port>(only_port);
  info.set<PortInfo::widths_supported>(PortInfo::one_lane | PortInfo::four_lanes);
  info.set<PortInfo::widths_enabled>(PortInfo::one_lane | PortInfo::four_lanes);
  info.set<PortInfo::width>(PortInfo::four_lanes);
  info.set<PortInfo::speeds_supported>(and_slower);
  info.set<PortInfo::speeds_enabled>(and_slower);
  info.set<PortInfo::speed>(speed);
  info.set<PortInfo::extended_speeds_supported>(extended_speed);
  info.set<PortInfo::extended_speeds_enabled>(extended_speed);
  info.set<PortInfo::extended_speed>(extended_speed);
  info.set<PortInfo::physical_state_when_down>(PortInfo::polling);
  info.set<PortInfo::active_mtu>(mtu_code(4096));
  info.set<PortInfo::max_mtu>(mtu_code(4096));
  info.set<PortInfo::vl_capability>(data_lanes);
  info.set<PortInfo::operational_vls>(data_lanes);
  info.set<PortInfo::guids>(1U << log_max_gids);
  return info;
}

}  // namespace hcasim::mlx4
