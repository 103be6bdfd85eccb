#pragma once

#include <filesystem>

#include "scenarios/engine/scenario.h"

// Scenarios for programs from outside, which are their own workload.
namespace hcasim::scenarios {

// Reads a scenario file's seed, nodes, fabric and faults, and passes over its other sections.
// Throws LoadError.
Scenario load_system(const std::filesystem::path& file);

// Two nodes on the default fabric, each named after its device.
Scenario two_cards(const presets::Preset& preset);

}  // namespace hcasim::scenarios
