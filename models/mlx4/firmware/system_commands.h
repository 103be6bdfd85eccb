#pragma once

#include <cstdint>

#include "fabric/port.h"
#include "models/mlx4/firmware/command.h"

namespace hcasim::mlx4 {

// How far the driver has brought the card up.
enum class BootPhase : std::uint8_t {
  powered,
  running,  // RUN_FW
  sized,    // SET_ICM_SIZE
  open,     // INIT_HCA
};

// The commands that bring the card up and down.
class SystemCommands {
 public:
  SystemCommands(const hca::Config& config, const fabric::Port& port, Icm& icm,
                 hca::Engine& engine);

  BootPhase phase() const { return phase_; }
  // INIT_HCA's mailbox.
  const InitHca& settings() const { return settings_; }

  Reply map_fa(const Command& command);
  Reply unmap_fa();
  Reply run_fw();
  Reply mod_stat_cfg(const Command& command) const;
  Reply query_dev_cap(const Command& command) const { return reply_with(command, device_); }

  Reply set_icm_size(const Command& command);
  Reply map_icm_aux(const Command& command);
  Reply unmap_icm_aux();
  Reply map_icm(const Command& command);
  Reply unmap_icm(const Command& command);

  Reply init_hca(const Command& command);
  Reply query_hca(const Command& command) const;
  void close_hca();

 private:
  std::uint64_t auxiliary_pages_needed() const;

  QueryDevCap device_;
  std::uint64_t port_guid_;
  std::uint16_t clock_mhz_;
  Icm& icm_;
  hca::Engine& engine_;
  BootPhase phase_ = BootPhase::powered;
  std::uint64_t firmware_pages_ = 0;
  std::uint64_t auxiliary_pages_ = 0;
  InitHca settings_;
};

}  // namespace hcasim::mlx4
