#pragma once

#include <cstdint>
#include <optional>

#include "driver_shim/mellanox/mappings.h"
#include "driver_shim/mlx4/driver/commands.h"
#include "driver_shim/mlx4/driver/event_queue.h"
#include "driver_shim/mlx4/driver/icm.h"
#include "driver_shim/verbs/driver.h"

namespace hcasim::mlx4::driver {

using mellanox::Mapper;
using mellanox::Mapping;
using mellanox::QueueMemory;
using mellanox::QueuePlace;

using hca::Access;
using hca::Cqn;
using hca::Key;
using hca::Pd;
using hca::Qpn;
using hca::Srqn;
using hca::Xrcd;
using verbs::ContextId;

// Contexts give strides in units of 16 bytes.
inline constexpr std::uint8_t log_wqe_unit_bytes = 4;

// A running card: the part of the driver that Linux calls mlx4_core.
class Core {
 public:
  // Boots the card. Throws verbs::Error.
  Core(host::Host& host, hca::Lid lid);

  // A free number whose entry in `table` is backed by memory.
  Result<std::uint32_t> claim(verbs::NumberAllocator& numbers, const IcmTable& table);

  // The first number of each kind that is neither the firmware's nor set aside.
  std::uint32_t first_qp() const;
  std::uint32_t first_cq() const;
  std::uint32_t first_srq() const;
  std::uint32_t first_mpt() const;
  std::uint32_t first_pd() const;
  std::uint32_t first_uar() const;
  // What a plain SRQ names as its domain. It is never handed out, so no XRC sender reaches one.
  Xrcd no_xrc_domain() const;

  hca::Qpn general_services_qpn() const;
  std::uint32_t cqe_bytes() const;
  hca::Eqn eqn() const { return events_->number(); }

  const host::CpuCosts& cpu;
  // In the order in which booting makes them.
  Commands commands;
  Icm icm;
  const QueryFw firmware;
  const QueryDevCap capabilities;
  const Profile profile;
  MttTable mtts;
  Mapper mapper{mtts};
  verbs::DeviceAttributes attributes;
  EventQueue::Handler on_event;  // gets all but those of commands

 private:
  QueryDevCap start_firmware();
  void start_card();
  void start_events(host::Host& host);
  void dispatch(const Eqe& eqe);
  void start_port();
  hca::Qpn first_special_qp() const;

  std::optional<EventQueue> events_;
};

}  // namespace hcasim::mlx4::driver
