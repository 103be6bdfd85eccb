#pragma once

#include "models/hca/core.h"

namespace hcasim::hca::ib {

// The headers of the request's packet with this PSN. For a read, that is the first response
// that is wanted.
wire::Headers request_headers(const Core& core, const QueuePair& qp, const SendRequest& request,
                              Psn psn);

}  // namespace hcasim::hca::ib
