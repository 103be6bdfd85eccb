#pragma once

#include "driver_shim/verbs/attributes.h"

namespace hcasim::mlx4::driver {

class Core;

// What Linux would report of a card that has booted. Throws verbs::Error.
verbs::DeviceAttributes describe_card(Core& core, hca::Lid lid);

}  // namespace hcasim::mlx4::driver
