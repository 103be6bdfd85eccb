#include "driver_shim/mlx4/driver/description.h"

#include <algorithm>
#include <limits>

#include "driver_shim/mlx4/driver/core.h"
#include "driver_shim/mlx4/driver/limits.h"
#include "driver_shim/mlx4/driver/management.h"
#include "models/mlx4/layouts/codes.h"
#include "models/mlx4/layouts/multicast.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4::driver {
namespace {

using Cap = QueryDevCap;
using verbs::DeviceAttributes;

constexpr std::uint32_t max_fast_reg_pages = 511;
constexpr std::uint64_t timestamp_mask = (std::uint64_t{1} << 48) - 1;

void describe_queues(DeviceAttributes& card, const Core& core) {
  const Cap& can = core.capabilities;
  // A send queue of the smallest WQEs gives up the most of them to headroom.
  const std::uint32_t spare_wqes = send_queue_headroom_bytes / wqe_chunk_bytes + 1;
  card.qp_table_entries = core.profile.qpc.entries();
  card.max_qp = card.qp_table_entries - core.first_qp();
  card.max_qp_wr = (1U << can.get<Cap::log_max_qp_wqes>()) - spare_wqes;
  card.max_sge = std::min(can.get<Cap::max_send_segments>(), can.get<Cap::max_receive_segments>());
  card.max_sge_rd = max_read_sges;
  card.max_qp_rd_atom = 1U << Profile::log_reads_per_qp;
  card.max_qp_init_rd_atom =
      static_cast<std::uint8_t>(1U << can.get<Cap::log_max_requester_reads>());
  card.max_res_rd_atom = card.max_qp * card.max_qp_rd_atom;
  card.atomics = can.get<Cap::atomics>();
  card.local_ca_ack_delay = can.get<Cap::ack_delay>();
  card.max_cq = core.profile.cqc.entries() - core.first_cq();
  card.max_cqe = (1U << can.get<Cap::log_max_cqes>()) - 1;
  card.max_srq = core.profile.srqc.entries() - core.first_srq();
  card.max_srq_wr = (1U << can.get<Cap::log_max_srq_wqes>()) - 1;
  card.max_srq_sge = can.get<Cap::max_receive_segments>() - 1U;  // the link takes one
  card.max_mcast_grp = core.profile.mgm.entries();
  card.max_mcast_qp_attach = (core.profile.mgm.entry_bytes - GroupHeader::size) / GroupMember::size;
  card.max_ah = std::numeric_limits<std::int32_t>::max();  // only the provider knows of them
}

void describe_keys(DeviceAttributes& card, const Core& core) {
  const Cap& can = core.capabilities;
  card.max_mr = core.profile.mpt.entries() - core.first_mpt();
  card.max_pd = (1U << can.get<Cap::log_max_pds>()) - core.first_pd();
  card.max_mr_size = std::numeric_limits<std::uint64_t>::max();
  card.page_size_cap = ~0U << can.get<Cap::log_min_page_bytes>();
  card.max_fast_reg_pages = max_fast_reg_pages;
  card.memory_extensions = can.get<Cap::fast_register>() && can.get<Cap::local_invalidate>() &&
                           can.get<Cap::remote_invalidate>();
  card.type_1_windows = can.get<Cap::memory_windows>();
  card.type_2_windows = card.type_1_windows && can.get<Cap::type_2_windows>();
  card.local_dma_lkey = can.get<Cap::reserved_lkey>();
}

std::uint64_t flags_of(const DeviceAttributes& card, const Cap& can) {
  using namespace verbs::capability;
  const auto when = [](bool condition, std::uint64_t flags) { return condition ? flags : 0; };
  return change_physical_port | port_active_event | system_image_guid | rc_rnr_nak |
         block_multicast_loopback | when(can.get<Cap::bad_pkey_counter>(), bad_pkey_counter) |
         when(can.get<Cap::bad_qkey_counter>(), bad_qkey_counter) |
         when(can.get<Cap::checks_ud_port>(), ud_port_enforcement) |
         when(can.get<Cap::ipoib_checksums>(), ud_ip_checksum | ud_segmentation | raw_ip_checksum) |
         when(can.get<Cap::has_reserved_lkey>(), local_dma_lkey) | when(can.get<Cap::xrc>(), xrc) |
         when(card.memory_extensions, memory_extensions) |
         when(card.type_1_windows, memory_windows) |
         when(card.type_2_windows,
              can.get<Cap::type_2b_windows>() ? type_2b_windows : type_2a_windows);
}

std::string board_id_of(const QueryAdapter& adapter) {
  std::string id;
  for (std::uint32_t i = 0; QueryAdapter::board_id_offset + i < QueryAdapter::size; ++i) {
    const std::uint8_t character = adapter.bytes.at(QueryAdapter::board_id_offset + (i ^ 3));
    if (character == 0) break;
    id += static_cast<char>(character);
  }
  return id;
}

void describe_identity(DeviceAttributes& card, Core& core) {
  const QueryFw& firmware = core.firmware;
  card.firmware_version = std::uint64_t{firmware.get<QueryFw::major>()} << 32 |
                          std::uint64_t{firmware.get<QueryFw::minor>()} << 16 |
                          firmware.get<QueryFw::subminor>();
  card.board_id = board_id_of(core.commands.query<QueryAdapter>(CommandOpcode::query_adapter));
  const auto node =
      require(ask(core.commands, SubnetAttribute::node_info), "ask for NodeInfo").data<NodeInfo>();
  card.node_guid = node.get<NodeInfo::node_guid>();
  card.system_image_guid = node.get<NodeInfo::system_image_guid>();
  card.vendor_id = node.get<NodeInfo::vendor_id>();
  card.vendor_part_id = node.get<NodeInfo::device_id>();
  card.hardware_version = node.get<NodeInfo::revision>();
}

verbs::ClockInfo clock_of(Core& core) {
  const auto running = core.commands.query<InitHca>(CommandOpcode::query_hca);
  const std::uint64_t offset = core.firmware.get<QueryFw::clock_offset>();
  return {.khz = std::uint64_t{running.get<InitHca::clock_mhz>()} * 1000,
          .timestamp_mask = timestamp_mask,
          .offset_in_page = static_cast<std::uint32_t>(offset % host::page_size)};
}

}  // namespace

DeviceAttributes describe_card(Core& core, hca::Lid lid) {
  const auto port = core.commands.query<QueryPort>(CommandOpcode::query_port, verbs::first_port);
  DeviceAttributes card{.lid = lid, .max_mtu = mtu_bytes(port.get<QueryPort::mtu>())};
  card.max_pkeys = static_cast<std::uint16_t>(1U << port.get<QueryPort::log_max_pkeys>());
  describe_queues(card, core);
  describe_keys(card, core);
  describe_identity(card, core);
  card.capability_flags = flags_of(card, core.capabilities);
  if (core.capabilities.get<Cap::timestamps>()) card.clock = clock_of(core);
  return card;
}

}  // namespace hcasim::mlx4::driver
