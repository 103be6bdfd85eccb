#pragma once

#include "fabric/port.h"
#include "models/mlx4/firmware/command.h"
#include "models/mlx4/firmware/subnet_agent.h"

namespace hcasim::mlx4 {

// The commands that open and set up the port, and tell of its state and counters.
class PortCommands {
 public:
  PortCommands(hca::Engine& engine, const fabric::Port& port)
      : engine_{engine}, subnet_{engine, port} {}

  void clear() { subnet_.reset(); }

  Reply init_port(const Command& command);
  Reply close_port(const Command& command);
  Reply set_port(const Command& command);
  Reply set_node(const Command& command);
  Reply query_port(const Command& command) const;
  Reply mad_ifc(const Command& command);
  Reply diag_rprt(const Command& command) const;

 private:
  std::uint16_t answer(Mad& mad);

  const hca::Engine& engine_;
  SubnetAgent subnet_;
};

}  // namespace hcasim::mlx4
