#pragma once

#include <cstdint>

#include "driver_shim/mlx4/driver/commands.h"
#include "models/mlx4/layouts/mad.h"

// Questions for the card's own management agents, by MAD_IFC.
namespace hcasim::mlx4::driver {

Result<Mad> ask(Commands& commands, SubnetAttribute attribute, std::uint32_t modifier = 0);
Result<Mad> ask(Commands& commands, PerformanceAttribute attribute);

}  // namespace hcasim::mlx4::driver
