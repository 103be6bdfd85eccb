#pragma once

#include "driver_shim/checker/inspector.h"

namespace hcasim::mlx4::inspection {

std::unique_ptr<checker::Inspector> make_inspector(const checker::Surroundings& surroundings);

}  // namespace hcasim::mlx4::inspection
