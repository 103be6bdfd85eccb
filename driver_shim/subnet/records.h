#pragma once

#include <cstdint>

#include "driver_shim/subnet/mad.h"

// The subnet administrator's records.
namespace hcasim::subnet {

// A field that a query gives by setting `Bit` of its component mask.
template <typename Field, unsigned Bit>
struct Component : Field {
  static constexpr std::uint64_t mask_bit = std::uint64_t{1} << Bit;
};

// How a query's MTU, rate or packet lifetime bounds the answer's.
enum class Selector : std::uint8_t { greater, less, exactly, best };

struct PathRecord : sim::Layout<PathRecord, 64> {
  using service_high = Component<Bits<std::uint32_t, 0>, 0>;
  using service_low = Component<Bits<std::uint32_t, 4>, 1>;
  using dgid_prefix = Component<Quad<std::uint64_t, 8>, 2>;
  using dgid_guid = Component<Quad<std::uint64_t, 16>, 2>;
  using sgid_prefix = Component<Quad<std::uint64_t, 24>, 3>;
  using sgid_guid = Component<Quad<std::uint64_t, 32>, 3>;
  using dlid = Component<Half<Lid, 40>, 4>;
  using slid = Component<Half<Lid, 42>, 5>;
  using raw_traffic = Component<Flag<44, 31>, 6>;
  using flow_label = Component<Bits<std::uint32_t, 44, 27, 8>, 8>;
  using hop_limit = Component<Byte<std::uint8_t, 47>, 9>;
  using traffic_class = Component<Byte<std::uint8_t, 48>, 10>;
  using reversible = Component<Byte<bool, 49, 7, 7>, 11>;
  using full_membership = Component<Half<bool, 50, 15, 15>, 13>;  // with the next, the P_Key
  using partition = Component<Half<std::uint16_t, 50, 14, 0>, 13>;
  using qos_class = Component<Half<std::uint16_t, 52, 15, 4>, 14>;
  using service_level = Component<Half<std::uint8_t, 52, 3, 0>, 15>;
  using mtu_selector = Component<Byte<Selector, 54, 7, 6>, 16>;
  using mtu = Component<Byte<std::uint8_t, 54, 5, 0>, 17>;
  using rate_selector = Component<Byte<Selector, 55, 7, 6>, 18>;
  using rate = Component<Byte<std::uint8_t, 55, 5, 0>, 19>;
  using lifetime_selector = Component<Byte<Selector, 56, 7, 6>, 20>;
  using lifetime = Component<Byte<std::uint8_t, 56, 5, 0>, 21>;
};

// The bits of a JoinState.
namespace join {
inline constexpr std::uint8_t full_member = 1;
inline constexpr std::uint8_t non_member = 2;
inline constexpr std::uint8_t send_only_non_member = 4;
inline constexpr std::uint8_t send_only_full_member = 8;
}  // namespace join

// MCMemberRecord
struct MemberRecord : sim::Layout<MemberRecord, 52> {
  using mgid_prefix = Component<Quad<std::uint64_t, 0>, 0>;
  using mgid_guid = Component<Quad<std::uint64_t, 8>, 0>;
  using port_prefix = Component<Quad<std::uint64_t, 16>, 1>;
  using port_guid = Component<Quad<std::uint64_t, 24>, 1>;
  using qkey = Component<Bits<std::uint32_t, 32>, 2>;
  using mlid = Component<Half<Lid, 36>, 3>;
  using mtu_selector = Component<Byte<Selector, 38, 7, 6>, 4>;
  using mtu = Component<Byte<std::uint8_t, 38, 5, 0>, 5>;
  using traffic_class = Component<Byte<std::uint8_t, 39>, 6>;
  using full_membership = Component<Half<bool, 40, 15, 15>, 7>;  // with the next, the P_Key
  using partition = Component<Half<std::uint16_t, 40, 14, 0>, 7>;
  using rate_selector = Component<Byte<Selector, 42, 7, 6>, 8>;
  using rate = Component<Byte<std::uint8_t, 42, 5, 0>, 9>;
  using lifetime_selector = Component<Byte<Selector, 43, 7, 6>, 10>;
  using lifetime = Component<Byte<std::uint8_t, 43, 5, 0>, 11>;
  using service_level = Component<Bits<std::uint8_t, 44, 31, 28>, 12>;
  using flow_label = Component<Bits<std::uint32_t, 44, 27, 8>, 13>;
  using hop_limit = Component<Byte<std::uint8_t, 47>, 14>;
  using scope = Component<Byte<std::uint8_t, 48, 7, 4>, 15>;
  using join_state = Component<Byte<std::uint8_t, 48, 3, 0>, 16>;

  Gid mgid() const { return {get<mgid_prefix>(), get<mgid_guid>()}; }
  Gid port_gid() const { return {get<port_prefix>(), get<port_guid>()}; }
};

// A LID, then the port's NodeInfo and NodeDescription.
struct NodeRecord : sim::Layout<NodeRecord, 108> {
  static constexpr std::uint32_t info_offset = 4;
  static constexpr std::uint64_t description_bit = 1U << 14;

  using lid = Component<Half<Lid, 0>, 0>;
  using base_version = Component<Byte<std::uint8_t, 4>, 2>;
  using class_version = Component<Byte<std::uint8_t, 5>, 3>;
  using node_type = Component<Byte<std::uint8_t, 6>, 4>;
  using ports = Component<Byte<std::uint8_t, 7>, 5>;
  using system_image_guid = Component<Quad<std::uint64_t, 8>, 6>;
  using node_guid = Component<Quad<std::uint64_t, 16>, 7>;
  using port_guid = Component<Quad<std::uint64_t, 24>, 8>;
  using pkeys = Component<Half<std::uint16_t, 32>, 9>;
  using device_id = Component<Half<std::uint16_t, 34>, 10>;
  using revision = Component<Bits<std::uint32_t, 36>, 11>;
  using local_port = Component<Byte<std::uint8_t, 40>, 12>;
  using vendor_id = Component<Bits<std::uint32_t, 40, 23, 0>, 13>;

  ConstBytes description() const { return ConstBytes{bytes}.last(NodeDescription::size); }
};

struct SaClassPortInfo : sim::Layout<SaClassPortInfo, ClassPortInfo::size> {
  using base_version = Byte<std::uint8_t, 0>;
  using class_version = Byte<std::uint8_t, 1>;
  using has_multicast = Half<bool, 2, 9, 9>;
  using has_send_only_full_members = Flag<4, 17>;  // bit 12 of CapabilityMask2
  using response_time = Bits<std::uint8_t, 4, 4, 0>;
};

}  // namespace hcasim::subnet
