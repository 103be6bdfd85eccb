#pragma once

#include "models/mlx4/firmware/command.h"

namespace hcasim::mlx4 {

// The commands that pass MPT entries between the driver and the card.
class KeyCommands {
 public:
  KeyCommands(const Icm& icm, hca::Engine& engine, const InitHca& settings, bool memory_extensions)
      : icm_{icm}, engine_{engine}, settings_{settings}, memory_extensions_{memory_extensions} {}

  Reply sw2hw_mpt(const Command& command);
  Reply hw2sw_mpt(const Command& command);
  Reply query_mpt(const Command& command);
  Reply sync_tpt();

 private:
  CommandStatus check_index(const Command& command) const;
  bool is_supported(const hca::KeyEntry& entry) const;

  const Icm& icm_;
  hca::Engine& engine_;
  const InitHca& settings_;
  bool memory_extensions_;
};

}  // namespace hcasim::mlx4
