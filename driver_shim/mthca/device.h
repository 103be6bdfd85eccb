#pragma once

#include <memory>
#include <vector>

#include "driver_shim/mthca/driver/driver.h"
#include "driver_shim/mthca/provider/context.h"
#include "driver_shim/verbs/device.h"

namespace hcasim::mthca {

class Device final : public verbs::Device {
 public:
  Device(host::Host& host, Card& card, presets::ReceiveLinking linking)
      : host_{host}, linking_{linking}, driver_{host, card}, watcher_{host} {}

  verbs::Driver& driver() override { return driver_; }

  verbs::Context& open_context() override {
    return *contexts_.emplace_back(
        std::make_unique<provider::Context>(driver_, host_, watcher_, driver_.chip(), linking_));
  }

 private:
  host::Host& host_;
  presets::ReceiveLinking linking_;
  driver::Driver driver_;
  verbs::DmaWatcher watcher_;
  std::vector<std::unique_ptr<provider::Context>> contexts_;
};

}  // namespace hcasim::mthca
