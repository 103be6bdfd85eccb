#pragma once

#include "fabric/config.h"
#include "models/mlx4/layouts/mad.h"

namespace hcasim::mlx4 {

// The part of a PortInfo that no one can change: its widths, speeds, MTUs and lanes.
PortInfo link_info(fabric::LinkKind link);

}  // namespace hcasim::mlx4
