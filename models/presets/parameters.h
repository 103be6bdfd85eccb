#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/config.h"
#include "models/hca/config.h"
#include "models/host/config.h"
#include "sim/names.h"

namespace hcasim::presets {

// When a provider gives a receive WQE the address of the next: before posting it, or only on
// posting the next, which breaks a card that follows the links.
enum class ReceiveLinking { prelinked, late };
sim::Names<ReceiveLinking> names(ReceiveLinking);

// Everything that can be set on a node: the card and the host around it.
struct NodeConfig {
  hca::Config card;
  host::PcieConfig pcie;
  host::CpuCosts cpu;
  ReceiveLinking receive_linking = ReceiveLinking::prelinked;  // not a parameter of a preset
};

// One setting, bound to the configuration that it changes.
struct Parameter {
  std::string name;
  std::string_view unit;  // empty for a choice
  std::string allowed;    // the values that it takes, in words
  std::string meaning;
  std::function<void(std::string_view text)> set;  // throws sim::BadValue
  bool optional = false;  // only the presets of cards that have the part set it
};

std::vector<Parameter> parameters_of(NodeConfig& config);
// The timing of the fabric. Its link, topology and MTU are not parameters of a preset.
std::vector<Parameter> parameters_of(fabric::Config& config);

}  // namespace hcasim::presets
