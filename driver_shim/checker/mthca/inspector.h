#pragma once

#include <memory>

#include "driver_shim/checker/inspector.h"
#include "models/mthca/chip.h"

// The checker's knowledge of Tavor and Arbel.
namespace hcasim::mthca::inspection {

std::unique_ptr<checker::Inspector> make_inspector(Chip chip,
                                                   const checker::Surroundings& surroundings);

}  // namespace hcasim::mthca::inspection
