#pragma once

#include <optional>
#include <string>

#include "models/hca/transport.h"

// For explaining a run that has stalled. See Engine::has_prospects().
namespace hcasim::hca {

bool has_prospects(const Transport& transport, const QueuePair& qp, Time since);
// Nothing for a QP that is idle and well.
std::optional<std::string> describe_wait(const Transport& transport, const QueuePair& qp);

}  // namespace hcasim::hca
