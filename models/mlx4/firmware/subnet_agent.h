#pragma once

#include <cstdint>

#include "fabric/port.h"
#include "models/hca/engine.h"
#include "models/mlx4/layouts/mad.h"

namespace hcasim::mlx4 {

// The card's subnet management agent. It keeps the port's state, and all that a subnet manager or
// the driver has set.
class SubnetAgent {
 public:
  SubnetAgent(hca::Engine& engine, const fabric::Port& port);

  // Back to power-on.
  void reset();
  void open();
  void close() { enter(hca::PortState::down); }
  hca::PortState state() const { return engine_.link_is_up() ? state_ : hca::PortState::down; }

  void set_capabilities(std::uint32_t mask) { settings_.capabilities = mask; }
  void set_description(const NodeDescription& text) { settings_.description = text; }
  void reset_qkey_violations();

  // Carries out a Get or a Set, fills in the MAD's attribute, and returns its status.
  std::uint16_t answer(Mad& mad);

 private:
  struct Settings {
    std::uint64_t gid_prefix = 0;
    hca::Lid lid{};
    hca::Lid sm_lid{};
    std::uint8_t sm_service_level = 0;
    std::uint8_t subnet_timeout = 0;
    std::uint32_t capabilities = 0;
    hca::PkeyTable pkeys{hca::default_pkey};
    NodeDescription description;
  };

  void enter(hca::PortState state);
  void train_link();
  void tell_engine();

  std::uint16_t get(Mad& mad) const;
  PortInfo port_info() const;
  std::uint16_t set(const Mad& mad);
  bool set_port_info(const PortInfo& given);
  bool set_pkeys(std::uint32_t block, const PkeyBlock& given);

  hca::Engine& engine_;
  const fabric::Port& port_;
  hca::PortState state_ = hca::PortState::down;
  Settings settings_;
  // The engine's counts, when PortInfo's were last cleared.
  std::uint64_t pkey_violations_before_ = 0;
  std::uint64_t qkey_violations_before_ = 0;
};

}  // namespace hcasim::mlx4
