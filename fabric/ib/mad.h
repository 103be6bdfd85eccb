#pragma once

#include <algorithm>
#include <cstdint>

#include "fabric/config.h"
#include "sim/layout.h"

// Management datagrams, and the attributes of subnet and performance management.
namespace hcasim::fabric::ib {

enum class MadClass : std::uint8_t { subnet = 0x01, performance = 0x04, directed_subnet = 0x81 };

enum class SubnetAttribute : std::uint16_t {
  node_description = 0x10,
  node_info = 0x11,
  guid_info = 0x14,
  port_info = 0x15,
  pkey_table = 0x16,
  lane_table = 0x17,            // SLtoVLMappingTable
  extended_port_info = 0xff90,  // Mellanox's own
};

enum class PerformanceAttribute : std::uint16_t {
  class_port_info = 0x01,
  port_counters = 0x12,
  port_counters_extended = 0x1d,
};

// Each attribute below lies at `data_offset`.
struct Mad : sim::Layout<Mad, 256> {
  static constexpr std::uint32_t data_offset = 0x40;
  static constexpr std::uint8_t get_method = 1;
  static constexpr std::uint8_t set_method = 2;
  static constexpr std::uint16_t bad_version = 0x04;  // for `status`
  static constexpr std::uint16_t unsupported = 0x0c;
  static constexpr std::uint16_t invalid_value = 0x1c;

  using base_version = Byte<std::uint8_t, 0x00>;  // 1
  using management_class = Byte<MadClass, 0x01>;
  using class_version = Byte<std::uint8_t, 0x02>;  // 1
  using response = Byte<bool, 0x03, 7, 7>;
  using method = Byte<std::uint8_t, 0x03, 6, 0>;
  using status = Half<std::uint16_t, 0x04>;
  using transaction = Quad<std::uint64_t, 0x08>;
  using subnet_attribute = Half<SubnetAttribute, 0x10>;
  using performance_attribute = Half<PerformanceAttribute, 0x10>;
  using attribute_modifier = Bits<std::uint32_t, 0x14>;  // the port, or a table's block

  template <typename Attribute>
  Attribute data() const {
    return Attribute::from(ConstBytes{bytes}.subspan(data_offset));
  }
  template <typename Attribute>
  void set_data(const Attribute& attribute) {
    attribute.store(Bytes{bytes}.subspan(data_offset));
  }
};

// A counter of an attribute stops at its largest value.
template <typename Field, typename Attribute>
void set_count(Attribute& attribute, std::uint64_t count) {
  attribute.template set<Field>(static_cast<typename Field::Type>(std::min(count, Field::max)));
}

struct NodeDescription : sim::Layout<NodeDescription, 64> {};  // text, padded with zeroes

struct NodeInfo : sim::Layout<NodeInfo, 40> {
  static constexpr std::uint8_t channel_adapter = 1;

  using base_version = Byte<std::uint8_t, 0>;
  using class_version = Byte<std::uint8_t, 1>;
  using node_type = Byte<std::uint8_t, 2>;
  using ports = Byte<std::uint8_t, 3>;
  using system_image_guid = Quad<std::uint64_t, 4>;
  using node_guid = Quad<std::uint64_t, 12>;
  using port_guid = Quad<std::uint64_t, 20>;
  using pkeys = Half<std::uint16_t, 28>;
  using device_id = Half<std::uint16_t, 30>;
  using revision = Bits<std::uint32_t, 32>;
  using local_port = Byte<std::uint8_t, 36>;
  using vendor_id = Bits<std::uint32_t, 36, 23, 0>;
};

// The first of a block of 8 GUIDs, and of a block of 32 P_Keys.
struct GuidBlock : sim::Layout<GuidBlock, 64> {
  using first = Quad<std::uint64_t, 0>;
};
struct PkeyBlock : sim::Layout<PkeyBlock, 64> {
  static constexpr std::uint32_t entries = 32;
  using first = Half<std::uint16_t, 0>;
};

struct LaneTable : sim::Layout<LaneTable, 8> {
  using lanes = Quad<std::uint64_t, 0>;  // four bits for each service level
};

struct PortInfo : sim::Layout<PortInfo, 64> {
  static constexpr std::uint8_t no_change = 0;  // in a Set, for either state
  static constexpr std::uint8_t down = 1;       // for `state`
  static constexpr std::uint8_t initialize = 2;
  static constexpr std::uint8_t armed = 3;
  static constexpr std::uint8_t active = 4;
  static constexpr std::uint8_t polling = 2;  // for `physical_state`
  static constexpr std::uint8_t link_up = 5;
  static constexpr std::uint8_t one_lane = 1;  // for the widths
  static constexpr std::uint8_t four_lanes = 2;

  using m_key = Quad<std::uint64_t, 0>;
  using gid_prefix = Quad<std::uint64_t, 8>;
  using lid = Half<Lid, 16>;
  using sm_lid = Half<Lid, 18>;
  using capabilities = Bits<std::uint32_t, 20>;
  using has_extended_speeds = Flag<20, 14>;
  using local_port = Byte<std::uint8_t, 28>;
  using widths_enabled = Byte<std::uint8_t, 29>;
  using widths_supported = Byte<std::uint8_t, 30>;
  using width = Byte<std::uint8_t, 31, 3, 0>;
  using speeds_supported = Byte<std::uint8_t, 32, 7, 4>;
  using state = Byte<std::uint8_t, 32, 3, 0>;
  using physical_state = Byte<std::uint8_t, 33, 7, 4>;
  using physical_state_when_down = Byte<std::uint8_t, 33, 3, 0>;
  using lmc = Byte<std::uint8_t, 34, 2, 0>;
  using speed = Byte<std::uint8_t, 35, 7, 4>;  // 1 SDR, 2 DDR, 4 QDR or faster
  using speeds_enabled = Byte<std::uint8_t, 35, 3, 0>;
  using active_mtu = Byte<std::uint8_t, 36, 7, 4>;  // 1 for 256 bytes, up to 5 for 4096
  using sm_service_level = Byte<std::uint8_t, 36, 3, 0>;
  using vl_capability = Byte<std::uint8_t, 37, 7, 4>;
  using init_type_reply = Byte<std::uint8_t, 41, 7, 4>;
  using max_mtu = Byte<std::uint8_t, 41, 3, 0>;
  using operational_vls = Byte<std::uint8_t, 43, 7, 4>;
  using pkey_violations = Half<std::uint16_t, 46>;
  using qkey_violations = Half<std::uint16_t, 48>;
  using guids = Byte<std::uint8_t, 50>;
  using client_reregister = Byte<bool, 51, 7, 7>;
  using subnet_timeout = Byte<std::uint8_t, 51, 4, 0>;
  using extended_speed = Byte<std::uint8_t, 62, 7, 4>;  // 1 FDR
  using extended_speeds_supported = Byte<std::uint8_t, 62, 3, 0>;
  using extended_speeds_enabled = Byte<std::uint8_t, 63, 4, 0>;
};

struct ClassPortInfo : sim::Layout<ClassPortInfo, 72> {
  using base_version = Byte<std::uint8_t, 0>;
  using class_version = Byte<std::uint8_t, 1>;
  using has_extended_counters = Half<bool, 2, 9, 9>;
};

struct PortCounters : sim::Layout<PortCounters, 44> {
  using port = Byte<std::uint8_t, 1>;
  using link_downed = Byte<std::uint8_t, 7>;
  using receive_errors = Half<std::uint16_t, 8>;
  using send_discards = Half<std::uint16_t, 14>;
  using words_sent = Bits<std::uint32_t, 24>;
  using words_received = Bits<std::uint32_t, 28>;
  using packets_sent = Bits<std::uint32_t, 32>;
  using packets_received = Bits<std::uint32_t, 36>;
};

struct ExtendedPortCounters : sim::Layout<ExtendedPortCounters, 72> {
  using port = Byte<std::uint8_t, 1>;
  using words_sent = Quad<std::uint64_t, 8>;
  using words_received = Quad<std::uint64_t, 16>;
  using packets_sent = Quad<std::uint64_t, 24>;
  using packets_received = Quad<std::uint64_t, 32>;
  using unicast_sent = Quad<std::uint64_t, 40>;
  using unicast_received = Quad<std::uint64_t, 48>;
  using multicast_sent = Quad<std::uint64_t, 56>;
  using multicast_received = Quad<std::uint64_t, 64>;
};

}  // namespace hcasim::fabric::ib
