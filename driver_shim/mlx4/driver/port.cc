#include "driver_shim/mlx4/driver/port.h"

#include <array>
#include <boost/endian/conversion.hpp>
#include <string>

#include "models/mlx4/layouts/codes.h"
#include "models/mlx4/layouts/counters.h"

namespace hcasim::mlx4::driver {
namespace {

constexpr std::uint8_t qdr_speed = 4;
constexpr std::uint8_t fdr10_speed = 8;
constexpr std::uint8_t fdr_speed = 16;
constexpr std::uint32_t guids_per_block = GuidBlock::size / sizeof(std::uint64_t);
constexpr std::uint32_t pkeys_per_block = PkeyBlock::size / sizeof(std::uint16_t);

const std::uint8_t* table_entry(const Mad& block, std::size_t offset) {
  return &block.bytes.at(Mad::data_offset + offset);
}

verbs::PortCounters link_counters(const PortCounters& errors, const ExtendedPortCounters& traffic) {
  using Traffic = ExtendedPortCounters;
  return {{"counters/link_downed", errors.get<PortCounters::link_downed>()},
          {"counters/port_rcv_errors", errors.get<PortCounters::receive_errors>()},
          {"counters/port_xmit_discards", errors.get<PortCounters::send_discards>()},
          {"counters/port_xmit_data", traffic.get<Traffic::words_sent>()},
          {"counters/port_rcv_data", traffic.get<Traffic::words_received>()},
          {"counters/port_xmit_packets", traffic.get<Traffic::packets_sent>()},
          {"counters/port_rcv_packets", traffic.get<Traffic::packets_received>()},
          {"counters/unicast_xmit_packets", traffic.get<Traffic::unicast_sent>()},
          {"counters/unicast_rcv_packets", traffic.get<Traffic::unicast_received>()},
          {"counters/multicast_xmit_packets", traffic.get<Traffic::multicast_sent>()},
          {"counters/multicast_rcv_packets", traffic.get<Traffic::multicast_received>()}};
}

}  // namespace

Result<verbs::PortAttributes> Port::attributes(std::uint8_t port) {
  if (port != verbs::first_port) return Errno::einval;
  const Result<Mad> answer = ask(core_.commands, SubnetAttribute::port_info, port);
  if (!answer) return answer.error();
  const auto info = answer->data<PortInfo>();
  const Result<std::uint8_t> active_speed = speed(info);
  if (!active_speed) return active_speed.error();
  return verbs::PortAttributes{
      .state = verbs::PortState{info.get<PortInfo::state>()},
      .physical_state = info.get<PortInfo::physical_state>(),
      .max_mtu = mtu_bytes(info.get<PortInfo::max_mtu>()),
      .active_mtu = mtu_bytes(info.get<PortInfo::active_mtu>()),
      .max_message_bytes = 1U << core_.capabilities.get<QueryDevCap::log_max_message_bytes>(),
      .capability_flags = info.get<PortInfo::capabilities>(),
      .gid_table_length = info.get<PortInfo::guids>(),
      .pkey_table_length = core_.attributes.max_pkeys,
      .bad_pkeys = info.get<PortInfo::pkey_violations>(),
      .qkey_violations = info.get<PortInfo::qkey_violations>(),
      .lid = info.get<PortInfo::lid>(),
      .sm_lid = info.get<PortInfo::sm_lid>(),
      .lmc = info.get<PortInfo::lmc>(),
      .sm_service_level = info.get<PortInfo::sm_service_level>(),
      .subnet_timeout = info.get<PortInfo::subnet_timeout>(),
      .max_vl = info.get<PortInfo::vl_capability>(),
      .active_width = info.get<PortInfo::width>(),
      .active_speed = *active_speed};
}

// PortInfo's first field for it ends at QDR, and FDR10 is Mellanox's own.
Result<std::uint8_t> Port::speed(const PortInfo& info) {
  if (info.get<PortInfo::has_extended_speeds>() && info.get<PortInfo::extended_speed>() != 0) {
    return static_cast<std::uint8_t>(fdr_speed * info.get<PortInfo::extended_speed>());
  }
  if (info.get<PortInfo::speed>() != qdr_speed) return info.get<PortInfo::speed>();
  const Result<Mad> more = remembered(SubnetAttribute::extended_port_info, verbs::first_port);
  if (!more) return more.error();
  return more->data<ExtendedPortInfo>().get<ExtendedPortInfo::fdr10>() ? fdr10_speed : qdr_speed;
}

Result<verbs::Gid> Port::gid(std::uint8_t port, std::uint32_t index) {
  if (port != verbs::first_port) return Errno::einval;
  const Result<Mad> answer = remembered(SubnetAttribute::port_info, port);
  if (!answer) return answer.error();
  const auto info = answer->data<PortInfo>();
  if (index >= info.get<PortInfo::guids>()) return Errno::einval;
  const Result<Mad> block = remembered(SubnetAttribute::guid_info, index / guids_per_block);
  if (!block) return block.error();
  const std::uint64_t guid = boost::endian::load_big_u64(
      table_entry(*block, index % guids_per_block * sizeof(std::uint64_t)));
  return verbs::Gid{guid == 0 ? 0 : info.get<PortInfo::gid_prefix>(), guid};
}

Result<std::uint16_t> Port::pkey(std::uint8_t port, std::uint32_t index) {
  if (port != verbs::first_port || index >= core_.attributes.max_pkeys) return Errno::einval;
  const Result<Mad> block = remembered(SubnetAttribute::pkey_table, index / pkeys_per_block);
  if (!block) return block.error();
  return boost::endian::load_big_u16(
      table_entry(*block, index % pkeys_per_block * sizeof(std::uint16_t)));
}

Result<verbs::PortCounters> Port::counters(std::uint8_t port) {
  if (port != verbs::first_port) return Errno::einval;
  const Result<Mad> errors = ask(core_.commands, PerformanceAttribute::port_counters);
  if (!errors) return errors.error();
  const Result<Mad> traffic = ask(core_.commands, PerformanceAttribute::port_counters_extended);
  if (!traffic) return traffic.error();
  std::array<std::uint8_t, diagnostic_report_bytes> report{};
  const Errno outcome = core_.commands.run({.opcode = CommandOpcode::diag_rprt,
                                            .in_modifier = port,
                                            .opcode_modifier = transport_errors,
                                            .output = report});
  if (outcome != Errno::ok) return outcome;

  verbs::PortCounters all =
      link_counters(errors->data<PortCounters>(), traffic->data<ExtendedPortCounters>());
  for (const NamedDiagnostic& counter : diagnostics) {
    if (!counter.of_port) continue;
    const auto count = DiagnosticCount::from(ConstBytes{report}.subspan(raw(counter.offset)));
    all["hw_counters/" + std::string{counter.name}] = count.get<DiagnosticCount::value>();
  }
  return all;
}

Result<Mad> Port::remembered(SubnetAttribute attribute, std::uint32_t modifier) {
  const auto known = answers_.find({attribute, modifier});
  if (known != answers_.end()) return known->second;
  Result<Mad> answer = ask(core_.commands, attribute, modifier);
  if (answer) answers_[{attribute, modifier}] = *answer;
  return answer;
}

}  // namespace hcasim::mlx4::driver
