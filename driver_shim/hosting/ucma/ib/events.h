#pragma once

#include <optional>

#include "driver_shim/hosting/ucma/transport.h"

namespace hcasim::hosting::ucma::ib {

// What a program is told when its connection enters a state, unless its own call did that.
std::optional<Event> event_of(const cm::Connection& connection);

}  // namespace hcasim::hosting::ucma::ib
