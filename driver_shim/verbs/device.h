#pragma once

#include <memory>

#include "driver_shim/verbs/context.h"
#include "driver_shim/verbs/driver.h"

namespace hcasim::verbs {

// A booted card: its driver, and the provider that goes with it. It must outlive the threads that
// use it. Destroying it sends the card no command, so do that only when the simulation is over.
class Device {
 public:
  virtual ~Device() = default;

  virtual Driver& driver() = 0;
  // A context in the host's own address space. The device owns it. Throws Error.
  virtual Context& open_context() = 0;
};

}  // namespace hcasim::verbs
