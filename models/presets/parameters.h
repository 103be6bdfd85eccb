#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/config.h"
#include "models/hca/config.h"
#include "models/host/config.h"

namespace hcasim::presets {

// Everything that can be set on a node: the card and the host around it.
struct NodeConfig {
  hca::Config card;
  host::PcieConfig pcie;
  host::CpuCosts cpu;
};

// One setting, bound to the configuration that it changes.
struct Parameter {
  std::string name;
  std::string_view unit;  // empty for a choice
  std::string allowed;    // the values that it takes, in words
  std::string meaning;
  std::function<void(std::string_view text)> set;  // throws sim::BadValue
};

std::vector<Parameter> parameters_of(NodeConfig& config);
// The timing of the fabric. Its link, topology and MTU are not parameters of a preset.
std::vector<Parameter> parameters_of(fabric::Config& config);

}  // namespace hcasim::presets
