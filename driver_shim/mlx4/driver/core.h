#pragma once

#include <cstdint>
#include <optional>

#include "driver_shim/mlx4/driver/commands.h"
#include "driver_shim/mlx4/driver/event_queue.h"
#include "driver_shim/mlx4/driver/icm.h"
#include "driver_shim/verbs/driver.h"

namespace hcasim::mlx4::driver {

inline constexpr std::uint8_t port = 1;

// A running card: the part of the driver that Linux calls mlx4_core.
class Core {
 public:
  // Boots the card. `handler` gets every event but those of commands. Throws verbs::Error.
  Core(host::Host& host, EventQueue::Handler handler);

  verbs::DeviceAttributes attributes(hca::Lid lid) const;

  // The first number of each kind that is neither the firmware's nor set aside.
  std::uint32_t first_qp() const;
  std::uint32_t first_cq() const;
  std::uint32_t first_mpt() const;
  std::uint32_t first_pd() const;
  std::uint32_t first_uar() const;

  hca::Qpn general_services_qpn() const;
  std::uint32_t cqe_bytes() const;
  hca::Eqn eqn() const { return events_->number(); }

  // In the order in which booting makes them.
  Commands commands;
  Icm icm;
  const QueryDevCap capabilities;
  const Profile profile;
  MttTable mtts;

 private:
  QueryDevCap start_firmware();
  void start_card();
  void start_events(host::Host& host, EventQueue::Handler handler);
  void start_port();
  hca::Qpn first_special_qp() const;

  std::optional<EventQueue> events_;
  std::uint32_t max_mtu_ = 0;
};

}  // namespace hcasim::mlx4::driver
