#pragma once

#include "fabric/ib/mad.h"
#include "sim/layout.h"

// The management datagrams that MAD_IFC takes and answers. Its input modifier is the port.
namespace hcasim::mlx4 {

using fabric::ib::ClassPortInfo;
using fabric::ib::ExtendedPortCounters;
using fabric::ib::GuidBlock;
using fabric::ib::LaneTable;
using fabric::ib::Mad;
using fabric::ib::MadClass;
using fabric::ib::NodeDescription;
using fabric::ib::NodeInfo;
using fabric::ib::PerformanceAttribute;
using fabric::ib::PkeyBlock;
using fabric::ib::PortCounters;
using fabric::ib::PortInfo;
using fabric::ib::set_count;
using fabric::ib::SubnetAttribute;

// The one attribute that is Mellanox's own.
struct ExtendedPortInfo : sim::Layout<ExtendedPortInfo, 64> {
  using fdr10 = Byte<bool, 15, 0, 0>;
};

}  // namespace hcasim::mlx4
