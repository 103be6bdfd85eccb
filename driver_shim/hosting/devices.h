#pragma once

#include <filesystem>
#include <vector>

#include "driver_shim/hosting/device_file.h"
#include "driver_shim/hosting/node.h"
#include "driver_shim/hosting/server.h"

namespace hcasim::hosting {

// Writes the nodes' sysfs tree under `sysfs`, and makes their device files: a uverbsN for each, one
// rdma_cm, and `sysfs`, the opening of which brings the tree up to date.
//
// It runs the simulation while it asks the cards about themselves, so call it outside any thread.
// The simulation must not run again once the devices have been destroyed. Throws verbs::Error.
std::vector<CharacterDevice> make_devices(sim::Simulation& simulation,
                                          const std::filesystem::path& sysfs,
                                          const std::vector<HostedNode>& nodes);

void add_devices(sim::Simulation& simulation, Server& server, const std::vector<HostedNode>& nodes);

}  // namespace hcasim::hosting
