#pragma once

#include <memory>

#include "fabric/port.h"
#include "models/hca/core.h"

namespace hcasim::hca::iwarp {

// RDMAP, DDP and MPA over TCP, for a port on Ethernet.
std::unique_ptr<Transport> make_transport(Core& core, fabric::Port& port);

}  // namespace hcasim::hca::iwarp
