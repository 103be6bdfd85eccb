#include "driver_shim/open_device.h"

#include "driver_shim/mlx4/device.h"

namespace hcasim::verbs {

std::unique_ptr<Device> open_device(presets::Family family, host::Host& host, Lid lid) {
  switch (family) {
    case presets::Family::mlx4: return std::make_unique<mlx4::Device>(host, lid);
  }
  broken_invariant("every family of cards has a driver");
}

}  // namespace hcasim::verbs
