#include "driver_shim/mlx4/driver/core.h"

#include <algorithm>
#include <utility>

#include "models/mlx4/layouts/codes.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4::driver {
namespace {

using Cap = QueryDevCap;

constexpr std::uint32_t eq_doorbell_uars = 128;
constexpr std::uint32_t max_fast_reg_pages = 511;
constexpr std::uint32_t max_read_sges = 30;  // so that the WQE fits in 512 bytes

constexpr std::uint64_t wanted_events =
    mask_of(EventCode::command) | mask_of(EventCode::communication_established) |
    mask_of(EventCode::cq_error) | mask_of(EventCode::wq_catastrophic) |
    mask_of(EventCode::wq_invalid_request) | mask_of(EventCode::wq_access_error);

template <typename Mailbox>
Mailbox query(Commands& commands, CommandOpcode opcode, std::uint32_t in_modifier = 0) {
  Mailbox mailbox;
  commands.require({.opcode = opcode, .in_modifier = in_modifier, .output = mailbox.bytes});
  return mailbox;
}

}  // namespace

Core::Core(host::Host& host, EventQueue::Handler handler)
    : commands{host},
      icm{host, commands},
      capabilities{start_firmware()},
      profile{capabilities},
      mtts{icm, profile.mtt, capabilities.get<Cap::log_reserved_mtts>()} {
  start_card();
  start_events(host, std::move(handler));
  start_port();
}

QueryDevCap Core::start_firmware() {
  const auto firmware = query<QueryFw>(commands, CommandOpcode::query_fw);
  icm.donate(CommandOpcode::map_fa, firmware.get<QueryFw::firmware_pages>());
  commands.require({.opcode = CommandOpcode::run_fw});
  return query<QueryDevCap>(commands, CommandOpcode::query_dev_cap);
}

void Core::start_card() {
  const std::uint64_t auxiliary_pages =
      commands.require({.opcode = CommandOpcode::set_icm_size, .in_param = profile.bytes});
  icm.donate(CommandOpcode::map_icm_aux, auxiliary_pages);
  require(icm.map(profile.eqc, 0, profile.eqc.entries()), "map the EQ contexts");

  InitHca init = profile.init_hca();
  init.set<InitHca::large_cqes>(capabilities.get<Cap::large_cqes>());
  init.set<InitHca::large_eqes>(capabilities.get<Cap::large_eqes>());
  init.set<InitHca::enable_windows>(capabilities.get<Cap::memory_windows>());
  commands.require({.opcode = CommandOpcode::init_hca, .input = init.bytes});
}

// One EQ takes commands, completions and asynchronous events alike.
void Core::start_events(host::Host& host, EventQueue::Handler handler) {
  const hca::Eqn first_free{1U << capabilities.get<Cap::log_reserved_eqs>()};
  events_.emplace(host, commands, mtts, first_free,
                  capabilities.get<Cap::large_eqes>() ? large_entry_bytes : Eqe::size,
                  [this, others = std::move(handler)](const Eqe& eqe) {
                    if (eqe.get<Eqe::code>() == EventCode::command) return commands.on_event(eqe);
                    others(eqe);
                  });
  commands.require(
      {.opcode = CommandOpcode::map_eq, .in_modifier = raw(eqn()), .in_param = wanted_events});
  commands.use_events();
}

void Core::start_port() {
  const auto limits = query<QueryPort>(commands, CommandOpcode::query_port, port);
  max_mtu_ = mtu_bytes(limits.get<QueryPort::mtu>());
  commands.require(
      {.opcode = CommandOpcode::conf_special_qp, .in_modifier = raw(first_special_qp())});
  commands.require({.opcode = CommandOpcode::init_port, .in_modifier = port});
}

verbs::DeviceAttributes Core::attributes(hca::Lid lid) const {
  const Cap& can = capabilities;
  // A send queue of the smallest WQEs gives up the most of them to headroom.
  const std::uint32_t spare_wqes = send_queue_headroom_bytes / wqe_chunk_bytes + 1;
  const bool windows = can.get<Cap::memory_windows>();
  return {
      .lid = lid,
      .max_mtu = max_mtu_,
      .max_qp = profile.qpc.entries() - first_qp(),
      .max_qp_wr = (1U << can.get<Cap::log_max_qp_wqes>()) - spare_wqes,
      .max_sge = std::min(can.get<Cap::max_send_segments>(), can.get<Cap::max_receive_segments>()),
      .max_sge_rd = max_read_sges,
      .max_cq = profile.cqc.entries() - first_cq(),
      .max_cqe = (1U << can.get<Cap::log_max_cqes>()) - 1,
      .max_mr = profile.mpt.entries() - first_mpt(),
      .max_pd = (1U << can.get<Cap::log_max_pds>()) - first_pd(),
      .max_fast_reg_pages = max_fast_reg_pages,
      .max_qp_rd_atom = 1U << Profile::log_reads_per_qp,
      .max_qp_init_rd_atom =
          static_cast<std::uint8_t>(1U << can.get<Cap::log_max_requester_reads>()),
      .memory_extensions = can.get<Cap::fast_register>() && can.get<Cap::local_invalidate>() &&
                           can.get<Cap::remote_invalidate>(),
      .type_1_windows = windows,
      .type_2_windows = windows && can.get<Cap::type_2_windows>(),
      .local_dma_lkey = can.get<Cap::reserved_lkey>()};
}

hca::Qpn Core::first_special_qp() const {
  return hca::Qpn{round_up(1U << capabilities.get<Cap::log_reserved_qps>(), special_qps)};
}

hca::Qpn Core::general_services_qpn() const { return special_qpn(first_special_qp(), 1, port); }

std::uint32_t Core::first_qp() const { return raw(first_special_qp()) + special_qps; }

std::uint32_t Core::first_cq() const { return 1U << capabilities.get<Cap::log_reserved_cqs>(); }

// The key of entry 1 would end a receive's scatter list.
std::uint32_t Core::first_mpt() const {
  return std::max(2U, 1U << capabilities.get<Cap::log_reserved_mpts>());
}

std::uint32_t Core::first_pd() const { return capabilities.get<Cap::reserved_pds>(); }

std::uint32_t Core::first_uar() const {
  return std::max<std::uint32_t>(eq_doorbell_uars, capabilities.get<Cap::reserved_uars>());
}

std::uint32_t Core::cqe_bytes() const {
  return capabilities.get<Cap::large_cqes>() ? large_entry_bytes : Cqe::size;
}

}  // namespace hcasim::mlx4::driver
