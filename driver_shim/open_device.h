#pragma once

#include <memory>

#include "driver_shim/verbs/device.h"
#include "models/presets/preset.h"

namespace hcasim::verbs {

// Boots the card in `host`, from a sim::Thread. `lid` is the one that the fabric gave its port.
// Throws Error.
std::unique_ptr<Device> open_device(presets::Family family, host::Host& host, Lid lid);

}  // namespace hcasim::verbs
