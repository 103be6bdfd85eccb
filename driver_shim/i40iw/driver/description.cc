#include "driver_shim/i40iw/driver/description.h"

#include "driver_shim/i40iw/driver/pble_pool.h"
#include "driver_shim/i40iw/geometry.h"

namespace hcasim::i40iw::driver {
namespace {

constexpr std::uint32_t pd_count = 32'768;
constexpr std::uint32_t cq_count = 2 * HostTables::qp_entries;

// The MAC address as an EUI-64.
std::uint64_t guid_of_mac(std::uint64_t mac) {
  constexpr std::uint64_t universal_bit = 0x02ULL << 56;
  return ((mac >> 24) << 40 | 0xfffeULL << 24 | (mac & 0xff'ffff)) ^ universal_bit;
}

}  // namespace

verbs::DeviceAttributes describe_device(const Card& card) {
  const bool extensions = card.config().memory_extensions;
  verbs::DeviceAttributes device;
  device.transport = verbs::Transport::iwarp;
  device.lid = card.lid();
  device.max_mtu = 4096;
  device.max_qp = HostTables::qp_entries - first_qp;
  device.max_qp_wr = (max_send_ring_quanta - reserved_send_quanta) / max_send_quanta;
  device.max_sge = max_fragments;
  device.max_sge_rd = 1;
  device.max_cq = cq_count - first_cq;
  device.max_cqe = max_cq_entries - 1;
  device.max_mr = HostTables::stag_entries - first_stag;
  device.max_pd = pd_count - first_pd;
  device.max_fast_reg_pages = PblePool::max_flat_pages;
  device.max_qp_rd_atom = 63;
  device.max_qp_init_rd_atom = 127;
  device.memory_extensions = extensions;
  device.read_with_invalidate = extensions;
  device.type_1_windows = true;
  device.type_2_windows = extensions;
  device.max_mr_size = 0x2000'0000'0000;
  device.page_size_cap = 1U << log_small_page | 1U << log_large_page;
  device.capability_flags =
      verbs::capability::memory_windows | (extensions ? verbs::capability::memory_extensions : 0);
  device.qp_table_entries = HostTables::qp_entries;
  device.firmware_version = 2ULL << 32;
  device.node_guid = guid_of_mac(card.mac_address());
  device.system_image_guid = device.node_guid;
  device.vendor_id = pci_vendor;
  device.vendor_part_id = pci_device;
  return device;
}

// Linux shows 10 Gb/s Ethernet as one lane of FDR10, with LID 1.
verbs::PortAttributes describe_port(const Card& card) {
  constexpr std::uint8_t link_up = 5;
  constexpr std::uint8_t disabled = 3;
  constexpr std::uint32_t cm_and_reinit = 1U << 16 | 1U << 18;
  const bool up = card.engine().link_is_up();
  return {.state = up ? verbs::PortState::active : verbs::PortState::down,
          .physical_state = up ? link_up : disabled,
          .max_mtu = 4096,
          .active_mtu = 1024,
          .max_message_bytes = max_message_bytes,
          .capability_flags = cm_and_reinit,
          .gid_table_length = 1,
          .lid = hca::Lid{1},
          .active_width = 1,
          .active_speed = 8};
}

verbs::Gid describe_gid(const Card& card) { return {card.mac_address() << 16, 0}; }

}  // namespace hcasim::i40iw::driver
