#pragma once

#include <string>
#include <vector>

#include "scenarios/engine/iser/initiator.h"
#include "scenarios/engine/iser/meter.h"
#include "scenarios/engine/scenario.h"

namespace hcasim::scenarios::iser {

// Sentences that say where the invalidation policy had no effect, and why.
std::vector<std::string> explain_policy(const Scenario& scenario, const IserSettings& settings,
                                        const Agreement& agreement, const Meter& meter);

}  // namespace hcasim::scenarios::iser
