#pragma once

#include <cstddef>
#include <string_view>

#include "scenarios/embed/setup.h"
#include "scenarios/engine/scenario.h"

namespace hcasim::embed {

// Both throw scenarios::LoadError.
scenarios::Scenario scenario_of(const Setup& setup);
std::size_t index_of_node(const scenarios::Scenario& scenario, std::string_view name);

}  // namespace hcasim::embed
