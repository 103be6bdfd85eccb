#pragma once

#include <memory>

#include "models/hca/core.h"

namespace hcasim::hca::ib {

std::unique_ptr<Transport> make_transport(Core& core, fabric::Port& port);

}  // namespace hcasim::hca::ib
