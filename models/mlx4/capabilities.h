#pragma once

#include <cstdint>

#include "models/hca/config.h"
#include "models/hca/contexts.h"
#include "models/mlx4/layouts/mailboxes.h"

// What the firmware says of the card, and holds its driver to.
namespace hcasim::mlx4 {

// A table of contexts in ICM. Its first entries are the firmware's own.
struct TableLimits {
  std::uint8_t log_reserved;
  std::uint8_t log_max;
  std::uint16_t entry_bytes;
};

inline constexpr TableLimits qp_limits{.log_reserved = 6, .log_max = 18, .entry_bytes = 256};
inline constexpr TableLimits cq_limits{.log_reserved = 7, .log_max = 18, .entry_bytes = 128};
inline constexpr TableLimits eq_limits{.log_reserved = 2, .log_max = 8, .entry_bytes = 128};
inline constexpr TableLimits srq_limits{.log_reserved = 6, .log_max = 16, .entry_bytes = 128};
inline constexpr TableLimits mpt_limits{.log_reserved = 8, .log_max = 19, .entry_bytes = 64};

inline constexpr std::uint8_t log_max_groups = 17;
inline constexpr std::uint8_t log_max_gids = 7;
inline constexpr std::uint8_t log_max_pkeys = 7;
static_assert(hca::PkeyTable{}.size() == 1U << log_max_pkeys);
inline constexpr std::uint8_t data_lanes = 1;
inline constexpr std::uint16_t firmware_pages = 16;
inline constexpr std::uint64_t max_icm_bytes = 64 * GiB;
inline constexpr std::uint8_t log_max_wqes = 14;
inline constexpr std::uint8_t log_max_cqes = 22;  // also of an EQ
inline constexpr std::uint8_t log_max_message_bytes = 30;
inline constexpr std::uint8_t log_min_page_bytes = 9;
inline constexpr std::uint8_t log_max_page_bytes = 31;
inline constexpr std::uint16_t max_receive_wqe_bytes = 512;
inline constexpr std::uint8_t only_port = 1;
inline constexpr hca::Key reserved_lkey{0x8000};

// Mellanox's OUI, then a serial number that the port's LID stands in for.
constexpr std::uint64_t port_guid(hca::Lid lid) { return 0x0002'c903'0000'0000 | raw(lid); }
constexpr std::uint64_t node_guid(hca::Lid lid) { return port_guid(lid) | 0x1'0000; }
inline constexpr std::uint64_t default_subnet_prefix = 0xfe80'0000'0000'0000;

QueryFw describe_firmware();
QueryDevCap describe_device(const hca::Config& config);
QueryAdapter describe_adapter();
QueryPort describe_port(bool link_up);

}  // namespace hcasim::mlx4
