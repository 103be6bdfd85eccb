#include "driver_shim/adapter.h"

#include <functional>

#include "driver_shim/i40iw/device.h"
#include "driver_shim/mlx4/device.h"
#include "driver_shim/mthca/device.h"
#include "fabric/port.h"
#include "models/mlx4/card.h"

namespace hcasim::verbs {

struct Adapter::Parts {
  using Opener = std::function<std::unique_ptr<Device>()>;

  template <typename Card>
  Parts(std::unique_ptr<Card> made, Opener opener)
      : engine{made->engine()}, card{std::move(made)}, open{std::move(opener)} {}

  hca::Engine& engine;
  std::unique_ptr<host::PciFunction> card;
  Opener open;
};

namespace {

struct Slot {
  sim::Simulation& simulation;
  const presets::NodeConfig& config;
  host::Host& host;
  fabric::Port& port;
};

Adapter::Parts plug_mlx4(const Slot& slot) {
  return {
      std::make_unique<mlx4::Card>(slot.simulation, slot.config.card, slot.host.pcie(), slot.port),
      [&host = slot.host, lid = slot.port.lid()] {
        return std::make_unique<mlx4::Device>(host, lid);
      }};
}

Adapter::Parts plug_mthca(const Slot& slot, mthca::Chip chip) {
  auto card = std::make_unique<mthca::Card>(slot.simulation, slot.config.card, slot.host.pcie(),
                                            slot.port, chip);
  const auto open = [&host = slot.host, &made = *card, linking = slot.config.receive_linking] {
    return std::make_unique<mthca::Device>(host, made, linking);
  };
  return {std::move(card), open};
}

Adapter::Parts plug_i40iw(const Slot& slot) {
  auto card =
      std::make_unique<i40iw::Card>(slot.simulation, slot.config.card, slot.host.pcie(), slot.port);
  const auto open = [&host = slot.host, &made = *card] {
    return std::make_unique<i40iw::Device>(host, made);
  };
  return {std::move(card), open};
}

Adapter::Parts plug(presets::Family family, const Slot& slot) {
  switch (family) {
    case presets::Family::mlx4: return plug_mlx4(slot);

    case presets::Family::tavor: return plug_mthca(slot, mthca::Chip::tavor);
    case presets::Family::arbel: return plug_mthca(slot, mthca::Chip::arbel);

    case presets::Family::i40iw: return plug_i40iw(slot);
  }
  broken_invariant("every family has a card and a driver");
}

}  // namespace

Adapter::Adapter(presets::Family family, sim::Simulation& simulation,
                 const presets::NodeConfig& config, host::Host& host, fabric::Port& port)
    : parts_{std::make_unique<Parts>(plug(family, {simulation, config, host, port}))} {}

Adapter::~Adapter() = default;

hca::Engine& Adapter::engine() const { return parts_->engine; }

host::PciFunction& Adapter::function() const { return *parts_->card; }

std::unique_ptr<Device> Adapter::open_device() const { return parts_->open(); }

}  // namespace hcasim::verbs
