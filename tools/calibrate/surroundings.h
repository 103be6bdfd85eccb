#pragma once

#include <optional>
#include <span>
#include <string>

#include "tools/calibrate/testbed.h"

// What perftest does not print: the link, the slot, and what lies between the cards.
namespace hcasim::tools::calibrate {

// What the user has said.
struct Stated {
  std::optional<fabric::LinkKind> link;
  std::optional<std::string> slot;
  std::optional<fabric::Topology> topology;
};

enum class Evidence { stated, inferred, assumed };
sim::Names<Evidence> names(Evidence);

struct Surroundings {
  Testbed testbed(const presets::Preset& preset) const;

  fabric::LinkKind link{};
  std::string slot;
  fabric::Topology topology{};
  Evidence link_evidence{};
  Evidence slot_evidence{};
  Evidence topology_evidence{};
};

// What is stated, and otherwise the card's fastest link, its own slot and one switch.
Surroundings assume_surroundings(const presets::Preset& preset, const Stated& stated);

// If some row has messages that are long enough to tell, takes the slowest link that could have
// given it, and then a slower slot if that explains it better.
void infer_surroundings(const presets::Preset& preset, std::span<const Measurement> rows,
                        unsigned jobs, Surroundings& surroundings);

}  // namespace hcasim::tools::calibrate
