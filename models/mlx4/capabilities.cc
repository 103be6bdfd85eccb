#include "models/mlx4/capabilities.h"

#include <bit>
#include <string_view>

#include "models/mlx4/layouts/codes.h"
#include "models/mlx4/layouts/mpt.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4 {
namespace {

using Cap = QueryDevCap;

constexpr std::uint8_t log2(std::uint32_t value) {
  return static_cast<std::uint8_t>(std::countr_zero(value));
}

void describe_tables(Cap& cap) {
  cap.set<Cap::log_reserved_qps>(qp_limits.log_reserved);
  cap.set<Cap::log_max_qps>(qp_limits.log_max);
  cap.set<Cap::qpc_entry_bytes>(qp_limits.entry_bytes);
  cap.set<Cap::log_reserved_cqs>(cq_limits.log_reserved);
  cap.set<Cap::log_max_cqs>(cq_limits.log_max);
  cap.set<Cap::cqc_entry_bytes>(cq_limits.entry_bytes);
  cap.set<Cap::log_reserved_eqs>(eq_limits.log_reserved);
  cap.set<Cap::log_max_eqs>(eq_limits.log_max);
  cap.set<Cap::eqc_entry_bytes>(eq_limits.entry_bytes);
  cap.set<Cap::log_reserved_srqs>(srq_limits.log_reserved);
  cap.set<Cap::log_max_srqs>(srq_limits.log_max);
  cap.set<Cap::srqc_entry_bytes>(srq_limits.entry_bytes);
  cap.set<Cap::log_reserved_mpts>(mpt_limits.log_reserved);
  cap.set<Cap::log_max_mpts>(mpt_limits.log_max);
  cap.set<Cap::mpt_entry_bytes>(mpt_limits.entry_bytes);
  cap.set<Cap::log_reserved_mtts>(4);
  cap.set<Cap::mtt_entry_bytes>(MttEntry::size);
  cap.set<Cap::reserved_pds>(4);
  cap.set<Cap::log_max_pds>(15);
  cap.set<Cap::log_max_xrc_domains>(16);
  cap.set<Cap::log_max_groups>(log_max_groups);
  cap.set<Cap::log_max_qps_per_group>(8);
  cap.set<Cap::max_icm_bytes>(max_icm_bytes);

  // Linux lays these out in ICM, but the model keeps nothing in them.
  cap.set<Cap::rdmarc_entry_bytes>(32);
  cap.set<Cap::auxc_entry_bytes>(128);
  cap.set<Cap::altc_entry_bytes>(64);
  cap.set<Cap::cmpt_entry_bytes>(64);
}

void describe_queues(Cap& cap) {
  cap.set<Cap::rc>(true);
  cap.set<Cap::uc>(true);
  cap.set<Cap::ud>(true);
  cap.set<Cap::xrc>(true);
  cap.set<Cap::srq>(true);
  cap.set<Cap::ud_multicast>(true);
  cap.set<Cap::atomics>(true);
  cap.set<Cap::log_max_qp_wqes>(log_max_wqes);
  cap.set<Cap::log_max_srq_wqes>(log_max_wqes);
  cap.set<Cap::max_send_wqe_bytes>(max_send_wqe_bytes);
  cap.set<Cap::max_send_segments>((max_send_wqe_bytes - ControlSegment::size) / DataSegment::size);
  cap.set<Cap::max_receive_wqe_bytes>(max_receive_wqe_bytes);
  cap.set<Cap::max_receive_segments>(max_receive_wqe_bytes / DataSegment::size);
  cap.set<Cap::log_max_message_bytes>(log_max_message_bytes);
  cap.set<Cap::log_max_requester_reads>(7);
  cap.set<Cap::log_max_responder_reads>(7);
  cap.set<Cap::log_max_total_reads>(qp_limits.log_max + 7);
  cap.set<Cap::ack_delay>(15);
  cap.set<Cap::log_max_cqes>(log_max_cqes);
  cap.set<Cap::large_cqes>(true);
  cap.set<Cap::large_eqes>(true);
  cap.set<Cap::software_cq_init>(true);
  cap.set<Cap::timestamps>(true);
}

void describe_checks(Cap& cap) {
  cap.set<Cap::bad_pkey_counter>(true);
  cap.set<Cap::bad_qkey_counter>(true);
  cap.set<Cap::checks_ud_port>(true);
  cap.set<Cap::ipoib_checksums>(true);
  cap.set<Cap::port_diagnostics>(true);
}

void describe_doorbells(Cap& cap) {
  cap.set<Cap::reserved_uars>((1U << eq_limits.log_reserved) / EqDoorbell::per_page);
  cap.set<Cap::log_uar_area_megabytes>(log2(uar_area_bytes / MiB));
  cap.set<Cap::blueflame>(true);
  cap.set<Cap::log_blueflame_register_bytes>(log2(blueflame_register_bytes));
  cap.set<Cap::log_blueflame_registers_per_page>(log2(uar_page_bytes / blueflame_register_bytes));
  cap.set<Cap::user_clock>(true);
}

void describe_keys(Cap& cap, bool memory_extensions) {
  cap.set<Cap::log_min_page_bytes>(log_min_page_bytes);
  cap.set<Cap::memory_windows>(true);
  cap.set<Cap::has_reserved_lkey>(true);
  cap.set<Cap::reserved_lkey>(reserved_lkey);
  cap.set<Cap::type_2_windows>(memory_extensions);
  cap.set<Cap::type_2b_windows>(memory_extensions);
  cap.set<Cap::local_invalidate>(memory_extensions);
  cap.set<Cap::remote_invalidate>(memory_extensions);
  cap.set<Cap::fast_register>(memory_extensions);
}

}  // namespace

QueryFw describe_firmware() {
  QueryFw firmware;
  firmware.set<QueryFw::firmware_pages>(firmware_pages);
  firmware.set<QueryFw::major>(2);
  firmware.set<QueryFw::minor>(42);
  firmware.set<QueryFw::subminor>(5000);
  firmware.set<QueryFw::command_interface>(3);
  firmware.set<QueryFw::log_max_commands>(0);
  firmware.set<QueryFw::clear_interrupt_offset>(clear_interrupt_offset);
  firmware.set<QueryFw::error_buffer_offset>(error_buffer_offset);
  firmware.set<QueryFw::error_buffer_words>(error_buffer_words);
  firmware.set<QueryFw::clock_offset>(clock_offset);
  return firmware;
}

QueryDevCap describe_device(const hca::Config& config) {
  Cap cap;
  cap.set<Cap::ports>(only_port);
  describe_tables(cap);
  describe_queues(cap);
  describe_checks(cap);
  describe_doorbells(cap);
  describe_keys(cap, config.memory_extensions);
  return cap;
}

QueryAdapter describe_adapter() {
  constexpr std::string_view board_id = "HCASIM_CX3";
  QueryAdapter adapter;
  for (std::size_t i = 0; i < board_id.size(); ++i) {
    adapter.bytes[QueryAdapter::board_id_offset + (i ^ 3)] = static_cast<std::uint8_t>(board_id[i]);
  }
  return adapter;
}

QueryPort describe_port(bool link_up) {
  constexpr std::uint8_t one_or_four_lanes = 3;
  QueryPort port;
  port.set<QueryPort::link_up>(link_up);
  port.set<QueryPort::infiniband>(true);
  port.set<QueryPort::mtu>(mtu_code(4096));
  port.set<QueryPort::widths>(one_or_four_lanes);
  port.set<QueryPort::log_max_gids>(log_max_gids);
  port.set<QueryPort::log_max_pkeys>(log_max_pkeys);
  port.set<QueryPort::max_vls>(data_lanes);
  // Only Ethernet has these tables, but Linux warns if any port's are smaller.
  port.set<QueryPort::log_max_macs>(7);
  port.set<QueryPort::log_max_vlans>(7);
  return port;
}

}  // namespace hcasim::mlx4
