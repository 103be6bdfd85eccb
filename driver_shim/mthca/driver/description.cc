#include "driver_shim/mthca/driver/description.h"

#include <algorithm>
#include <limits>

#include "fabric/port.h"

namespace hcasim::mthca::driver {
namespace {

using hca::Counter;
using verbs::DeviceAttributes;

constexpr std::uint16_t pkey_table_entries = 64;

void describe_queues(DeviceAttributes& card, const Limits& limits) {
  card.qp_table_entries = qp_table.entries;
  card.max_qp = qp_table.usable();
  card.max_qp_wr = limits.max_wqes;
  card.max_sge = limits.max_sges;
  card.max_sge_rd = limits.max_sges;
  card.max_qp_rd_atom = 4;
  card.max_qp_init_rd_atom = 128;
  card.max_res_rd_atom = card.max_qp * card.max_qp_rd_atom;
  card.atomics = true;
  card.local_ca_ack_delay = 15;
  card.max_cq = cq_table.usable();
  card.max_cqe = max_cqes;
  card.max_srq = srq_table.usable();
  card.max_srq_wr = limits.max_wqes;
  card.max_srq_sge = limits.max_srq_sges;
  card.max_mcast_grp = max_groups;
  card.max_mcast_qp_attach = max_group_members;
}

void describe_keys(DeviceAttributes& card, Chip chip) {
  card.max_mr = key_table.usable();
  card.max_pd = pd_table.usable();
  card.max_mr_size = std::numeric_limits<std::uint64_t>::max();
  card.page_size_cap = ~0U << MptEntry::log_smallest_page;
  card.local_dma_lkey = dma_key(chip);
  card.max_fmr_maps = max_fmr_maps;
}

void describe_identity(DeviceAttributes& card, Chip chip) {
  const auto version = [](std::uint64_t major, std::uint64_t minor, std::uint64_t subminor) {
    return major << 32 | minor << 16 | subminor;
  };
  card.firmware_version = chip == Chip::tavor ? version(3, 5, 0) : version(5, 3, 0);
  card.node_guid = verbs::guid_of(card.lid) | 0x1'0000;
  card.system_image_guid = card.node_guid;
  card.vendor_id = static_cast<std::uint32_t>(card.node_guid >> 40);
  card.vendor_part_id = limits_of(chip).pci_device;
  card.hardware_version = chip == Chip::tavor ? 0xa1 : 0xa0;
  card.board_id = chip == Chip::tavor ? "hcasim_tavor" : "hcasim_arbel";
}

std::uint16_t saturated(std::uint64_t count) {
  return static_cast<std::uint16_t>(std::min<std::uint64_t>(count, UINT16_MAX));
}

}  // namespace

DeviceAttributes describe_card(const Card& card) {
  using namespace verbs::capability;
  DeviceAttributes attributes{.lid = card.port().lid(), .max_mtu = max_mtu};
  attributes.max_pkeys = pkey_table_entries;
  attributes.capability_flags = bad_pkey_counter | bad_qkey_counter | change_physical_port |
                                ud_port_enforcement | port_active_event | system_image_guid |
                                rc_rnr_nak;
  describe_queues(attributes, limits_of(card.chip()));
  describe_keys(attributes, card.chip());
  describe_identity(attributes, card.chip());
  return attributes;
}

verbs::PortAttributes describe_port(Card& card) {
  constexpr std::uint8_t polling = 2;
  constexpr std::uint8_t link_up = 5;
  constexpr std::uint8_t four_lanes = 2;
  constexpr std::uint8_t sdr = 1;
  constexpr std::uint8_t ddr = 2;
  const bool is_up = card.engine().link_is_up();
  const hca::Counters& counters = card.engine().counters();
  return {.state = is_up ? verbs::PortState::active : verbs::PortState::down,
          .physical_state = is_up ? link_up : polling,
          .max_mtu = max_mtu,
          .active_mtu = max_mtu,
          .max_message_bytes = max_message_bytes,
          .gid_table_length = gid_table_entries,
          .pkey_table_length = pkey_table_entries,
          .bad_pkeys = saturated(counters[Counter::pkey_violations]),
          .qkey_violations = saturated(counters[Counter::qkey_violations]),
          .lid = card.port().lid(),
          .sm_lid = fabric::lid_of_node(0),
          .subnet_timeout = 18,
          .max_vl = 1,
          .active_width = four_lanes,
          .active_speed = card.port().link_kind() == fabric::LinkKind::sdr ? sdr : ddr};
}

verbs::PortCounters describe_counters(const hca::Counters& counters) {
  return {{"counters/link_downed", counters[Counter::link_downed]},
          {"counters/port_rcv_errors", counters[Counter::receive_errors]},
          {"counters/port_xmit_discards", counters[Counter::send_discards]},
          {"counters/port_xmit_data", counters[Counter::words_sent]},
          {"counters/port_rcv_data", counters[Counter::words_received]},
          {"counters/port_xmit_packets", counters[Counter::packets_sent]},
          {"counters/port_rcv_packets", counters[Counter::packets_received]}};
}

}  // namespace hcasim::mthca::driver
