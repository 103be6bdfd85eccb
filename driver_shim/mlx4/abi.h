#pragma once

#include "driver_shim/hosting/uverbs/provider_abi.h"

namespace hcasim::mlx4 {

// What Linux's mlx4_ib and libmlx4 pass each other: <rdma/mlx4-abi.h>, and the pages to map.
const hosting::uverbs::Family& hosted_family();

}  // namespace hcasim::mlx4
