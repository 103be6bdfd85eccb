#pragma once

#include <unordered_map>

#include "models/mlx4/firmware/command.h"
#include "models/mlx4/firmware/queue_commands.h"

namespace hcasim::mlx4 {

// The commands of shared receive queues.
class SrqCommands {
 public:
  SrqCommands(const Icm& icm, hca::Engine& engine, const QueueCommands& queues)
      : icm_{icm}, engine_{engine}, queues_{queues} {}

  bool has_srq(hca::Srqn srqn) const { return contexts_.contains(srqn); }
  void clear() { contexts_.clear(); }

  Reply sw2hw_srq(const Command& command);
  Reply hw2sw_srq(const Command& command);
  Reply query_srq(const Command& command) const;
  Reply arm_srq(const Command& command);

 private:
  CommandStatus check_owned(hca::Srqn srqn) const;

  const Icm& icm_;
  hca::Engine& engine_;
  const QueueCommands& queues_;
  std::unordered_map<hca::Srqn, SrqContext> contexts_;
};

}  // namespace hcasim::mlx4
