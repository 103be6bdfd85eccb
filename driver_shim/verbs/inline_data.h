#pragma once

#include <cstdint>

#include "driver_shim/verbs/result.h"
#include "driver_shim/verbs/work.h"
#include "models/host/host.h"

namespace hcasim::verbs {

// For a request whose data is to go inline, in `room` bytes.
Errno check_inline(const SendRequest& request, std::uint32_t room, host::Host& host);

}  // namespace hcasim::verbs
