#pragma once

#include <span>
#include <string>
#include <vector>

#include "scenarios/engine/iser/initiator.h"
#include "scenarios/engine/iser/meter.h"
#include "scenarios/engine/results.h"
#include "scenarios/engine/scenario.h"

namespace hcasim::scenarios::iser {

// Where initiators settled a thing differently, it has each of their values.
std::vector<Negotiated> describe_agreements(std::span<const Agreement> agreements);

// Sentences that say where the invalidation policy had no effect, and why.
std::vector<std::string> explain_policy(const Scenario& scenario, const IserSettings& settings,
                                        std::span<const Agreement> agreements, const Meter& meter);

}  // namespace hcasim::scenarios::iser
