#pragma once

#include <cstdint>

#include "models/hca/types.h"
#include "sim/layout.h"

// The mailboxes of the commands that bring a card up.
namespace hcasim::mlx4 {

// ICM is the card's own address space for its tables. The driver backs it with host pages.
inline constexpr std::uint32_t log_icm_page_bytes = 12;
inline constexpr std::uint32_t icm_page_bytes = 1U << log_icm_page_bytes;

// MAP_FA, MAP_ICM_AUX and MAP_ICM take an array of these, counted by the input modifier. Each is a
// block of host memory that is aligned to its size.
struct MapEntry : sim::Layout<MapEntry, 16> {
  using icm_address = Quad<std::uint64_t, 0>;       // MAP_ICM only
  using bus_page = Quad<std::uint64_t, 8, 63, 12>;  // the bus address / icm_page_bytes
  using log_pages = Quad<std::uint8_t, 8, 5, 0>;
};

struct QueryFw : sim::Layout<QueryFw, 0x100> {
  using firmware_pages = Half<std::uint16_t, 0x00>;  // what MAP_FA must supply
  using major = Half<std::uint16_t, 0x02>;
  using subminor = Half<std::uint16_t, 0x04>;
  using minor = Half<std::uint16_t, 0x06>;
  using command_interface = Half<std::uint16_t, 0x0a>;
  using log_max_commands = Byte<std::uint8_t, 0x0f>;
  // Each BAR field holds half the BAR's number.
  using clear_interrupt_offset = Quad<std::uint64_t, 0x20>;
  using clear_interrupt_bar = Byte<std::uint8_t, 0x28, 7, 6>;
  using error_buffer_offset = Quad<std::uint64_t, 0x30>;
  using error_buffer_words = Bits<std::uint32_t, 0x38>;
  using error_buffer_bar = Byte<std::uint8_t, 0x3c, 7, 6>;
  using clock_offset = Quad<std::uint64_t, 0x50>;
  using clock_bar = Byte<std::uint8_t, 0x58, 7, 6>;
};

struct QueryDevCap : sim::Layout<QueryDevCap, 0x100> {
  using log_max_srq_wqes = Byte<std::uint8_t, 0x10>;
  using log_max_qp_wqes = Byte<std::uint8_t, 0x11>;
  using log_reserved_qps = Byte<std::uint8_t, 0x12, 3, 0>;
  using log_max_qps = Byte<std::uint8_t, 0x13, 4, 0>;
  using log_reserved_srqs = Byte<std::uint8_t, 0x14, 7, 4>;
  using log_max_srqs = Byte<std::uint8_t, 0x15, 4, 0>;
  using log_max_cqes = Byte<std::uint8_t, 0x19>;
  using log_reserved_cqs = Byte<std::uint8_t, 0x1a, 3, 0>;
  using log_max_cqs = Byte<std::uint8_t, 0x1b, 4, 0>;
  using log_max_mpts = Byte<std::uint8_t, 0x1d, 5, 0>;
  using log_reserved_eqs = Byte<std::uint8_t, 0x1e, 3, 0>;
  using log_max_eqs = Byte<std::uint8_t, 0x1f, 3, 0>;
  using log_reserved_mtts = Byte<std::uint8_t, 0x20, 7, 4>;
  using log_reserved_mpts = Byte<std::uint8_t, 0x22, 3, 0>;
  using log_max_requester_reads = Byte<std::uint8_t, 0x29, 5, 0>;
  using log_max_responder_reads = Byte<std::uint8_t, 0x2b, 5, 0>;
  using log_max_total_reads = Byte<std::uint8_t, 0x2f, 5, 0>;
  using ack_delay = Byte<std::uint8_t, 0x35, 4, 0>;
  using ports = Byte<std::uint8_t, 0x37, 3, 0>;
  using log_max_message_bytes = Byte<std::uint8_t, 0x38, 4, 0>;
  using static_rates = Half<std::uint16_t, 0x3c>;
  using timestamps = Byte<bool, 0x3e, 7, 7>;

  using large_cqes = Flag<0x40, 30>;
  using large_eqes = Flag<0x40, 29>;
  using rc = Flag<0x44, 0>;
  using uc = Flag<0x44, 1>;
  using ud = Flag<0x44, 2>;
  using xrc = Flag<0x44, 3>;
  using srq = Flag<0x44, 6>;
  using ipoib_checksums = Flag<0x44, 7>;
  using bad_pkey_counter = Flag<0x44, 8>;
  using bad_qkey_counter = Flag<0x44, 9>;
  using memory_windows = Flag<0x44, 16>;
  using atomics = Flag<0x44, 18>;
  using checks_ud_port = Flag<0x44, 20>;
  using ud_multicast = Flag<0x44, 21>;

  using reserved_uars = Byte<std::uint8_t, 0x48, 7, 4>;
  using log_uar_area_megabytes = Byte<std::uint8_t, 0x49, 5, 0>;
  using log_min_page_bytes = Byte<std::uint8_t, 0x4b>;
  using blueflame = Byte<bool, 0x4c, 7, 7>;
  using log_blueflame_register_bytes = Byte<std::uint8_t, 0x4d, 4, 0>;
  using log_blueflame_registers_per_page = Byte<std::uint8_t, 0x4e, 5, 0>;
  using max_send_segments = Byte<std::uint8_t, 0x51>;
  using max_send_wqe_bytes = Half<std::uint16_t, 0x52>;
  using max_receive_segments = Byte<std::uint8_t, 0x55>;
  using max_receive_wqe_bytes = Half<std::uint16_t, 0x56>;
  using log_max_qps_per_group = Byte<std::uint8_t, 0x61>;
  using log_max_groups = Byte<std::uint8_t, 0x63>;
  using reserved_pds = Byte<std::uint8_t, 0x64, 7, 4>;
  using log_max_pds = Byte<std::uint8_t, 0x65, 5, 0>;
  using reserved_xrc_domains = Byte<std::uint8_t, 0x66, 7, 4>;
  using log_max_xrc_domains = Byte<std::uint8_t, 0x67, 4, 0>;
  using software_cq_init = Flag<0x70, 23>;

  using rdmarc_entry_bytes = Half<std::uint16_t, 0x80>;
  using qpc_entry_bytes = Half<std::uint16_t, 0x82>;
  using auxc_entry_bytes = Half<std::uint16_t, 0x84>;
  using altc_entry_bytes = Half<std::uint16_t, 0x86>;
  using eqc_entry_bytes = Half<std::uint16_t, 0x88>;
  using cqc_entry_bytes = Half<std::uint16_t, 0x8a>;
  using srqc_entry_bytes = Half<std::uint16_t, 0x8c>;
  using cmpt_entry_bytes = Half<std::uint16_t, 0x8e>;
  using mtt_entry_bytes = Half<std::uint16_t, 0x90>;
  using mpt_entry_bytes = Half<std::uint16_t, 0x92>;

  // The base memory management extensions.
  using type_2b_windows = Flag<0x94, 1>;
  using local_invalidate = Flag<0x94, 6>;
  using remote_invalidate = Flag<0x94, 7>;
  using type_2_windows = Flag<0x94, 9>;
  using has_reserved_lkey = Flag<0x94, 10>;
  using fast_register = Flag<0x94, 11>;
  using reserved_lkey = Bits<hca::Key, 0x98>;

  using port_diagnostics = Flag<0x9c, 17>;
  using max_icm_bytes = Quad<std::uint64_t, 0xa0>;
  using user_clock = Byte<bool, 0xc1, 7, 7>;
};

struct QueryAdapter : sim::Layout<QueryAdapter, 0x100> {
  static constexpr std::uint32_t board_id_offset = 0xf0;  // 16 characters, each word reversed
  using interrupt_pin = Byte<std::uint8_t, 0x10>;
};

struct QueryPort : sim::Layout<QueryPort, 0x100> {
  using link_up = Byte<bool, 0x00, 7, 7>;
  using ethernet = Byte<bool, 0x00, 1, 1>;
  using infiniband = Byte<bool, 0x00, 0, 0>;
  using mtu = Byte<std::uint8_t, 0x01, 3, 0>;  // see mtu_bytes()
  using widths = Byte<std::uint8_t, 0x06, 3, 0>;
  using log_max_gids = Byte<std::uint8_t, 0x07, 7, 4>;
  using log_max_pkeys = Byte<std::uint8_t, 0x07, 3, 0>;
  using log_max_vlans = Byte<std::uint8_t, 0x0a, 7, 4>;
  using log_max_macs = Byte<std::uint8_t, 0x0a, 3, 0>;
  using max_vls = Byte<std::uint8_t, 0x0b, 3, 0>;
};

// Of an InfiniBand port.
struct SetPort : sim::Layout<SetPort, 0x100> {
  using changes_mtu = Flag<0x00, 22>;
  using changes_vls = Flag<0x00, 21>;
  using changes_pkey_table_size = Flag<0x00, 20>;
  using mtu = Bits<std::uint8_t, 0x00, 15, 12>;  // see mtu_bytes()
  using vls = Bits<std::uint8_t, 0x00, 7, 4>;
  using reset_qkey_violations = Flag<0x00, 0>;
  using capabilities = Bits<std::uint32_t, 0x04>;  // as in PortInfo
};

// What MOD_STAT_CFG takes.
struct StaticConfig : sim::Layout<StaticConfig, 0x100> {
  using changes_page_size = Byte<bool, 0x02, 0, 0>;
  using log_page_size = Byte<std::uint8_t, 0x03>;  // of ICM, in 4 KiB pages
};

// What it gives as a query, of the port in bits 15:8 of its input modifier.
struct StaticPortConfig : sim::Layout<StaticPortConfig, 0x100> {
  using guid_high = Bits<std::uint32_t, 0x14>;
  using guid_low = Bits<std::uint32_t, 0x1c>;
};

// A context table's ICM address, with log2 of its number of entries in the low five bits.
enum class TablePlace : std::uint64_t {};
constexpr TablePlace table_place(std::uint64_t base, std::uint8_t log_entries) {
  return TablePlace{base | log_entries};
}
constexpr std::uint64_t base_of(TablePlace place) { return raw(place) & ~std::uint64_t{0x1f}; }
constexpr std::uint8_t log_entries_of(TablePlace place) { return raw(place) & 0x1f; }

// Also what QUERY_HCA returns.
struct InitHca : sim::Layout<InitHca, 0x200> {
  static constexpr std::uint8_t current_version = 2;

  using version = Byte<std::uint8_t, 0x00>;
  using clock_mhz = Half<std::uint16_t, 0x0c>;  // QUERY_HCA only
  using big_endian_host = Flag<0x14, 1>;
  using check_ud_port = Flag<0x14, 0>;
  using qpc = Quad<TablePlace, 0x30>;
  using srqc = Quad<TablePlace, 0x48>;
  using cqc = Quad<TablePlace, 0x50>;
  using large_cqes = Flag<0x58, 30>;
  using large_eqes = Flag<0x58, 29>;
  using altc_base = Quad<std::uint64_t, 0x60>;
  using auxc_base = Quad<std::uint64_t, 0x70>;
  using eqc = Quad<TablePlace, 0x80>;
  using rdmarc = Quad<TablePlace, 0x90>;  // its entries are counted for each QP
  using multicast_base = Quad<std::uint64_t, 0xc0>;
  using log_group_entry_bytes = Byte<std::uint8_t, 0xd3, 4, 0>;
  using log_hashed_groups = Byte<std::uint8_t, 0xd7, 4, 0>;  // the rest take collisions
  using log_groups = Byte<std::uint8_t, 0xdb, 4, 0>;
  using mpt_base = Quad<std::uint64_t, 0xf0>;
  using enable_windows = Byte<bool, 0xf8, 7, 7>;
  using log_mpts = Byte<std::uint8_t, 0xfb, 5, 0>;
  using mtt_base = Quad<std::uint64_t, 0x100>;
  using cmpt_base = Quad<std::uint64_t, 0x108>;
  using log_uars = Byte<std::uint8_t, 0x12a>;
  using log_uar_pages = Byte<std::uint8_t, 0x12b>;  // a UAR's size, in 4 KiB pages
};

}  // namespace hcasim::mlx4
