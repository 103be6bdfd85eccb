#pragma once

#include "models/hca/counters.h"
#include "models/mlx4/layouts/mad.h"

namespace hcasim::mlx4 {

// The card's performance management agent, which answers only Get. It fills in the MAD's
// attribute, and returns its status.
std::uint16_t answer_performance_mad(Mad& mad, const hca::Counters& counters);

}  // namespace hcasim::mlx4
