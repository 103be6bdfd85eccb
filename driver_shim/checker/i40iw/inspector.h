#pragma once

#include "driver_shim/checker/inspector.h"

namespace hcasim::i40iw::inspection {

std::unique_ptr<checker::Inspector> make_inspector(const checker::Surroundings& surroundings);

}  // namespace hcasim::i40iw::inspection
