#pragma once

#include <memory>
#include <vector>

#include "driver_shim/i40iw/driver/driver.h"
#include "driver_shim/i40iw/provider/context.h"
#include "driver_shim/verbs/device.h"

namespace hcasim::i40iw {

class Device final : public verbs::Device {
 public:
  Device(host::Host& host, Card& card) : host_{host}, driver_{host, card}, watcher_{host} {}

  verbs::Driver& driver() override { return driver_; }

  verbs::Context& open_context() override {
    return *contexts_.emplace_back(std::make_unique<provider::Context>(driver_, host_, watcher_));
  }

 private:
  host::Host& host_;
  driver::Driver driver_;
  verbs::DmaWatcher watcher_;
  std::vector<std::unique_ptr<provider::Context>> contexts_;
};

}  // namespace hcasim::i40iw
