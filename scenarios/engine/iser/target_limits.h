#pragma once

#include <cstdint>

#include "driver_shim/verbs/attributes.h"
#include "scenarios/engine/scenario_workloads.h"

namespace hcasim::scenarios::iser {

// The entries that each initiator takes of the target's one CQ.
std::uint32_t completions_per_initiator(const verbs::DeviceAttributes& target,
                                        const IserSettings& settings);

}  // namespace hcasim::scenarios::iser
