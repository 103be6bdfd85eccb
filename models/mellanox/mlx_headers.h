#pragma once

#include "models/hca/descriptors.h"

namespace hcasim::mellanox {

// The inline data of an MLX send starts with the packet's headers. This takes them off, and makes
// the WQE the datagram send that they describe. False if they are not those of a datagram.
bool take_mlx_headers(hca::SendWqe& wqe);

}  // namespace hcasim::mellanox
