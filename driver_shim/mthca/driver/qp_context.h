#pragma once

#include "driver_shim/mthca/driver/core.h"

namespace hcasim::mthca::driver {

// The attributes of a QP that has just left RESET.
verbs::QpAttributes blank_attributes();
// Read depths are rounded up to a power of two, as the card keeps them.
verbs::QpAttributes merged(verbs::QpAttributes attributes, const verbs::QpAttributes& change);

// `attributes` come from merged(), so all are present.
hca::QpContext qp_context(Chip chip, const verbs::QpSpec& spec, const mellanox::QueueMemory& memory,
                          hca::DoorbellPage page, const verbs::QpAttributes& attributes);

}  // namespace hcasim::mthca::driver
