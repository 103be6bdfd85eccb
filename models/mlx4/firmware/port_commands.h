#pragma once

#include "fabric/config.h"
#include "models/mlx4/firmware/command.h"

namespace hcasim::mlx4 {

// The commands that open the port, and tell of its state and counters.
class PortCommands {
 public:
  PortCommands(const hca::Engine& engine, hca::Lid lid, fabric::LinkKind link)
      : engine_{engine}, lid_{lid}, link_{link} {}

  void clear() { open_ = false; }

  Reply set_open(const Command& command, bool open);
  Reply query_port(const Command& command) const;
  Reply mad_ifc(const Command& command) const;
  Reply diag_rprt(const Command& command) const;

 private:
  bool is_active() const { return open_ && engine_.link_is_up(); }

  const hca::Engine& engine_;
  hca::Lid lid_;
  fabric::LinkKind link_;
  bool open_ = false;
};

}  // namespace hcasim::mlx4
