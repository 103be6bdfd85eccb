#pragma once

#include "models/hca/descriptors.h"
#include "models/i40iw/layouts/events.h"

namespace hcasim::i40iw {

// All but the valid bit.
Aeqe aeqe_of(const hca::AsyncEvent& event);

}  // namespace hcasim::i40iw
