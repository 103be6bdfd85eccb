#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "driver_shim/verbs/work.h"

// What a card and its ports say of themselves.
namespace hcasim::verbs {

// The bits of `DeviceAttributes::capability_flags`, numbered as in the verbs.
namespace capability {
inline constexpr std::uint64_t bad_pkey_counter = 1U << 1;
inline constexpr std::uint64_t bad_qkey_counter = 1U << 2;
inline constexpr std::uint64_t auto_path_migration = 1U << 4;
inline constexpr std::uint64_t change_physical_port = 1U << 5;
inline constexpr std::uint64_t ud_port_enforcement = 1U << 6;
inline constexpr std::uint64_t port_active_event = 1U << 10;
inline constexpr std::uint64_t system_image_guid = 1U << 11;
inline constexpr std::uint64_t rc_rnr_nak = 1U << 12;
inline constexpr std::uint64_t srq_resize = 1U << 13;
inline constexpr std::uint64_t local_dma_lkey = 1U << 15;
inline constexpr std::uint64_t memory_windows = 1U << 17;
inline constexpr std::uint64_t ud_ip_checksum = 1U << 18;
inline constexpr std::uint64_t ud_segmentation = 1U << 19;
inline constexpr std::uint64_t xrc = 1U << 20;
inline constexpr std::uint64_t memory_extensions = 1U << 21;
inline constexpr std::uint64_t block_multicast_loopback = 1U << 22;
inline constexpr std::uint64_t type_2a_windows = 1U << 23;
inline constexpr std::uint64_t type_2b_windows = 1U << 24;
inline constexpr std::uint64_t raw_ip_checksum = 1U << 26;
}  // namespace capability

// The free-running counter that stamps completions.
struct ClockInfo {
  std::uint64_t khz = 0;
  std::uint64_t timestamp_mask = 0;
  std::uint32_t offset_in_page = 0;  // of its high word, in the page that programs may map
};

enum class Transport : std::uint8_t { infiniband, iwarp };

struct DeviceAttributes {
  Transport transport = Transport::infiniband;
  Lid lid{};
  std::uint32_t max_mtu = 0;
  std::uint32_t max_qp = 0;
  std::uint32_t max_qp_wr = 0;
  std::uint32_t max_sge = 0;
  std::uint32_t max_sge_rd = 0;  // of an RDMA Read
  std::uint32_t max_cq = 0;
  std::uint32_t max_cqe = 0;
  std::uint32_t max_mr = 0;
  std::uint32_t max_pd = 0;
  std::uint32_t max_fast_reg_pages = 0;
  std::uint8_t max_qp_rd_atom = 0;       // as a responder
  std::uint8_t max_qp_init_rd_atom = 0;  // as a requester
  bool memory_extensions = false;        // fast registration, local and remote invalidation
  bool read_with_invalidate = false;
  std::uint32_t max_fmr_maps = 0;  // between two unmappings of an FMR; 0 if the card has none
  bool type_1_windows = false;
  bool type_2_windows = false;
  Key local_dma_lkey{};  // lets a privileged QP use bus addresses

  std::uint32_t max_srq = 0;
  std::uint32_t max_srq_wr = 0;
  std::uint32_t max_srq_sge = 0;
  std::uint32_t max_res_rd_atom = 0;
  std::uint32_t max_mcast_grp = 0;
  std::uint32_t max_mcast_qp_attach = 0;
  std::uint32_t max_ah = 0;
  std::uint64_t max_mr_size = 0;
  std::uint64_t page_size_cap = 0;
  std::uint64_t capability_flags = 0;
  bool atomics = false;  // atomic among the card's own operations
  std::uint16_t max_pkeys = 0;
  std::uint8_t local_ca_ack_delay = 0;
  std::uint8_t ports = 1;
  std::uint32_t completion_vectors = 1;
  std::uint32_t qp_table_entries = 0;  // a power of two; the numbers of live QPs differ modulo it
  std::optional<ClockInfo> clock;

  std::uint64_t firmware_version = 0;  // major << 32 | minor << 16 | subminor
  std::uint64_t node_guid = 0;
  std::uint64_t system_image_guid = 0;
  std::uint32_t vendor_id = 0;
  std::uint32_t vendor_part_id = 0;
  std::uint32_t hardware_version = 0;
  std::string board_id;
};

enum class PortState : std::uint8_t { down = 1, init = 2, armed = 3, active = 4 };

// Widths, speeds, lanes and the physical state are in InfiniBand's encodings, as in the verbs.
struct PortAttributes {
  PortState state = PortState::down;
  std::uint8_t physical_state = 0;
  std::uint32_t max_mtu = 0;  // in bytes
  std::uint32_t active_mtu = 0;
  std::uint32_t max_message_bytes = 0;
  std::uint32_t capability_flags = 0;
  std::uint32_t gid_table_length = 0;
  std::uint16_t pkey_table_length = 0;
  std::uint16_t bad_pkeys = 0;
  std::uint16_t qkey_violations = 0;
  Lid lid{};
  Lid sm_lid{};
  std::uint8_t lmc = 0;
  std::uint8_t sm_service_level = 0;
  std::uint8_t subnet_timeout = 0;
  std::uint8_t max_vl = 0;
  std::uint8_t active_width = 0;
  std::uint8_t active_speed = 0;
};

// By the names of their files under a port's folder in Linux's sysfs, such as
// "counters/port_xmit_data" and "hw_counters/sq_num_rae".
using PortCounters = std::map<std::string, std::uint64_t>;

}  // namespace hcasim::verbs
