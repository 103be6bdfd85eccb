#pragma once

#include <cstdint>

#include "driver_shim/verbs/addressing.h"
#include "fabric/ib/mad.h"

// The methods and statuses of management datagrams, and the subnet administrator's header.
namespace hcasim::subnet {

using fabric::ib::ClassPortInfo;
using fabric::ib::Mad;
using fabric::ib::MadClass;
using fabric::ib::NodeDescription;
using fabric::ib::NodeInfo;
using fabric::ib::PortInfo;
using fabric::ib::SubnetAttribute;
using verbs::Gid;
using verbs::Lid;

inline constexpr MadClass administration_class{0x03};

enum class Method : std::uint8_t {
  get = 0x01,
  set = 0x02,
  send = 0x03,
  trap = 0x05,
  trap_repress = 0x07,
  get_table = 0x12,
  remove = 0x15,  // Delete
};

enum class Status : std::uint16_t {
  success = 0,
  bad_version = 0x04,
  unsupported_method = 0x08,
  unsupported_attribute = 0x0c,
  // The administrator's own
  no_resources = 0x100,
  invalid_request = 0x200,
  no_records = 0x300,
  too_many_records = 0x400,
  invalid_gid = 0x500,
  insufficient_components = 0x600,
  denied = 0x700,
};

enum class SaAttribute : std::uint16_t {
  class_port_info = 0x01,
  node_record = 0x11,
  path_record = 0x35,
  member_record = 0x38,
};

enum class RmppType : std::uint8_t { data = 1, ack = 2, stop = 3, abort = 4 };

// What follows the common header in the administrator's class.
struct SaMad : sim::Layout<SaMad, Mad::size> {
  static constexpr std::uint8_t version = 2;
  static constexpr std::uint32_t rmpp_offset = 24;
  static constexpr std::uint32_t rmpp_payload_offset = 36;
  static constexpr std::uint32_t data_offset = 56;
  static constexpr std::uint32_t data_bytes = size - data_offset;

  using attribute = Half<SaAttribute, 16>;
  // The reliable multi-packet protocol, which carries a table in segments
  using rmpp_version = Byte<std::uint8_t, 24>;
  using rmpp_type = Byte<RmppType, 25>;
  using rmpp_response_time = Byte<std::uint8_t, 26, 7, 3>;
  using last_segment = Byte<bool, 26, 2, 2>;
  using first_segment = Byte<bool, 26, 1, 1>;
  using rmpp_active = Byte<bool, 26, 0, 0>;
  using segment = Bits<std::uint32_t, 28>;         // from 1
  using payload_length = Bits<std::uint32_t, 32>;  // of data
  using window_last = Bits<std::uint32_t, 32>;     // of an ACK

  using sm_key = Quad<std::uint64_t, 36>;
  using record_stride = Half<std::uint16_t, 44>;  // in units of 8 bytes
  using component_mask = Quad<std::uint64_t, 48>;

  static SaMad of(const Mad& mad) { return from(mad.bytes); }
  Mad common() const { return Mad::from(bytes); }
  Bytes data() { return Bytes{bytes}.subspan(data_offset); }
  ConstBytes data() const { return ConstBytes{bytes}.subspan(data_offset); }
};

inline Method method_of(const Mad& mad) { return Method{mad.get<Mad::method>()}; }
inline Status status_of(const Mad& mad) { return Status{mad.get<Mad::status>()}; }

// False for a response, and for the methods that have none.
bool wants_response(const Mad& mad);
// The request's bytes, with its response's method and this status.
Mad response_to(Mad request, Status status);

}  // namespace hcasim::subnet
