#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "fabric/network.h"
#include "fabric/pcap_writer.h"
#include "scenarios/embed/tlm/fabric.h"
#include "scenarios/embed/tlm/pacer.h"
#include "scenarios/engine/observers/counters.h"
#include "scenarios/engine/scenario.h"
#include "sim/simulation.h"

namespace hcasim::embed {

// What the cards of one fabric share.
struct Fabric::Parts {
  explicit Parts(const Setup& setup);

  // Gives the node's index. Throws if there is no such node, or it has a card already.
  std::size_t claim(std::string_view node);

  scenarios::Scenario scenario;
  sim::Simulation simulation;
  fabric::Network network;
  Pacer pacer{simulation.scheduler};
  scenarios::Counters counters;
  std::unique_ptr<fabric::PcapWriter> capture;
  std::vector<bool> has_card;
};

}  // namespace hcasim::embed
