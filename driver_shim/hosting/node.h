#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "driver_shim/hosting/uverbs/verb.h"

namespace hcasim::host {
class Host;
}
namespace hcasim::verbs {
class Driver;
}
namespace hcasim::cm {
class Manager;
}

namespace hcasim::hosting {

// A booted node, which programs see as one adapter of their own machine.
struct HostedNode {
  std::string device_name;    // such as mlx4_0
  std::uint32_t address = 0;  // IPv4 in host order, for rdma_cm
  host::Host* host = nullptr;
  verbs::Driver* driver = nullptr;
  cm::Manager* cm = nullptr;
  std::vector<VerbFault> verb_faults;
};

}  // namespace hcasim::hosting
