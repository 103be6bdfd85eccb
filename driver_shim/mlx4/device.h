#pragma once

#include <memory>
#include <vector>

#include "driver_shim/mlx4/driver/driver.h"
#include "driver_shim/mlx4/provider/context.h"
#include "driver_shim/verbs/device.h"

namespace hcasim::mlx4 {

class Device final : public verbs::Device {
 public:
  Device(host::Host& host, hca::Lid lid) : host_{host}, driver_{host, lid}, watcher_{host} {}

  verbs::Driver& driver() override { return driver_; }

  verbs::Context& open_context() override {
    auto context = std::make_unique<provider::Context>(driver_, host_, watcher_);
    return *contexts_.emplace_back(std::move(context));
  }

 private:
  host::Host& host_;
  driver::Driver driver_;
  verbs::DmaWatcher watcher_;
  std::vector<std::unique_ptr<provider::Context>> contexts_;
};

}  // namespace hcasim::mlx4
