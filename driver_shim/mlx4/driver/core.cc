#include "driver_shim/mlx4/driver/core.h"

#include <algorithm>

#include "driver_shim/mlx4/driver/description.h"
#include "models/mlx4/layouts/codes.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4::driver {
namespace {

constexpr std::uint32_t eq_doorbell_uars = 128;

constexpr std::uint64_t wanted_events() {
  using enum EventCode;
  std::uint64_t mask = 0;
  for (const EventCode code :
       {command, communication_established, sq_drained, cq_error, wq_catastrophic,
        wq_invalid_request, wq_access_error, srq_catastrophic, srq_last_wqe, srq_limit, port_change,
        local_catastrophic}) {
    mask |= mask_of(code);
  }
  return mask;
}

}  // namespace

Core::Core(host::Host& host, hca::Lid lid)
    : cpu{host.cpu()},
      commands{host},
      icm{host, commands},
      firmware{commands.query<QueryFw>(CommandOpcode::query_fw)},
      capabilities{start_firmware()},
      profile{capabilities},
      mtts{icm, profile.mtt, capabilities.get<QueryDevCap::log_reserved_mtts>()} {
  start_card();
  start_events(host);
  start_port();
  attributes = describe_card(*this, lid);
}

QueryDevCap Core::start_firmware() {
  icm.donate(CommandOpcode::map_fa, firmware.get<QueryFw::firmware_pages>());
  commands.require({.opcode = CommandOpcode::run_fw});
  return commands.query<QueryDevCap>(CommandOpcode::query_dev_cap);
}

void Core::start_card() {
  const std::uint64_t auxiliary_pages =
      commands.require({.opcode = CommandOpcode::set_icm_size, .in_param = profile.bytes});
  icm.donate(CommandOpcode::map_icm_aux, auxiliary_pages);
  require(icm.map(profile.eqc, 0, profile.eqc.entries()), "map the EQ contexts");

  InitHca init = profile.init_hca();
  init.set<InitHca::large_cqes>(capabilities.get<QueryDevCap::large_cqes>());
  init.set<InitHca::large_eqes>(capabilities.get<QueryDevCap::large_eqes>());
  init.set<InitHca::enable_windows>(capabilities.get<QueryDevCap::memory_windows>());
  commands.require({.opcode = CommandOpcode::init_hca, .input = init.bytes});
}

// One EQ takes commands, completions and asynchronous events alike.
void Core::start_events(host::Host& host) {
  const hca::Eqn first_free{1U << capabilities.get<QueryDevCap::log_reserved_eqs>()};
  events_.emplace(host, commands, mtts, first_free,
                  capabilities.get<QueryDevCap::large_eqes>() ? large_entry_bytes : Eqe::size,
                  [this](const Eqe& eqe) { dispatch(eqe); });
  commands.require(
      {.opcode = CommandOpcode::map_eq, .in_modifier = raw(eqn()), .in_param = wanted_events()});
  commands.use_events();
}

void Core::dispatch(const Eqe& eqe) {
  const EventCode code = eqe.get<Eqe::code>();
  if (code == EventCode::command) return commands.on_event(eqe);
  if (code == EventCode::local_catastrophic) commands.give_up();
  if (on_event) on_event(eqe);
}

void Core::start_port() {
  commands.require(
      {.opcode = CommandOpcode::conf_special_qp, .in_modifier = raw(first_special_qp())});
  commands.require({.opcode = CommandOpcode::init_port, .in_modifier = verbs::first_port});
}

Result<std::uint32_t> Core::claim(verbs::NumberAllocator& numbers, const IcmTable& table) {
  const std::optional<std::uint32_t> number = numbers.allocate();
  if (!number) return Errno::enomem;
  const Errno mapped = icm.map(table, *number);
  if (mapped == Errno::ok) return *number;
  numbers.free(*number);
  return mapped;
}

hca::Qpn Core::first_special_qp() const {
  return hca::Qpn{round_up(1U << capabilities.get<QueryDevCap::log_reserved_qps>(), special_qps)};
}

hca::Qpn Core::general_services_qpn() const {
  return special_qpn(first_special_qp(), 1, verbs::first_port);
}

std::uint32_t Core::first_qp() const { return raw(first_special_qp()) + special_qps; }

std::uint32_t Core::first_cq() const {
  return 1U << capabilities.get<QueryDevCap::log_reserved_cqs>();
}

std::uint32_t Core::first_srq() const {
  return 1U << capabilities.get<QueryDevCap::log_reserved_srqs>();
}

Xrcd Core::no_xrc_domain() const {
  return Xrcd{capabilities.get<QueryDevCap::reserved_xrc_domains>()};
}

// The key of entry 1 would end a receive's scatter list.
std::uint32_t Core::first_mpt() const {
  return std::max(2U, 1U << capabilities.get<QueryDevCap::log_reserved_mpts>());
}

std::uint32_t Core::first_pd() const { return capabilities.get<QueryDevCap::reserved_pds>(); }

std::uint32_t Core::first_uar() const {
  return std::max<std::uint32_t>(eq_doorbell_uars, capabilities.get<QueryDevCap::reserved_uars>());
}

std::uint32_t Core::cqe_bytes() const {
  return capabilities.get<QueryDevCap::large_cqes>() ? large_entry_bytes : Cqe::size;
}

}  // namespace hcasim::mlx4::driver
