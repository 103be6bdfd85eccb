#pragma once

#include "driver_shim/hosting/uverbs/provider_abi.h"

namespace hcasim::mthca {

// What Linux's ib_mthca and libmthca pass each other: <rdma/mthca-abi.h>, and the page to map.
const hosting::uverbs::Family& hosted_family();

}  // namespace hcasim::mthca
