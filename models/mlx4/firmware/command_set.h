#pragma once

#include <cstdint>

#include "fabric/port.h"
#include "models/mlx4/firmware/key_commands.h"
#include "models/mlx4/firmware/port_commands.h"
#include "models/mlx4/firmware/qp_commands.h"
#include "models/mlx4/firmware/queue_commands.h"
#include "models/mlx4/firmware/system_commands.h"

namespace hcasim::mlx4 {

// Every command: when it is allowed, what it reads and who handles it.
class CommandSet {
 public:
  CommandSet(const hca::Config& config, const fabric::Port& port, Icm& icm, hca::Engine& engine);

  // How much of the input mailbox the command needs.
  std::uint32_t input_bytes(const Command& command) const;
  Reply execute(const Command& command);

  QueueCommands& queues() { return queues_; }
  void reset();

 private:
  Reply dispatch(const Command& command);
  Reply close_hca();

  Icm& icm_;
  hca::Engine& engine_;
  SystemCommands system_;
  PortCommands port_;
  KeyCommands keys_;
  QueueCommands queues_;
  SrqCommands srqs_;
  QpCommands qps_;
};

}  // namespace hcasim::mlx4
