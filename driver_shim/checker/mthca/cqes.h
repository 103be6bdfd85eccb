#pragma once

#include "driver_shim/checker/mthca/fields.h"
#include "models/mthca/layouts/cqe.h"

namespace hcasim::mthca::inspection {

// All but the slot and the further flushes, which depend on its queue.
checker::Cqe meaning_of(const Cqe& cqe);
Fields describe(const Cqe& cqe);

}  // namespace hcasim::mthca::inspection
