#pragma once

#include <cstdint>

#include "models/hca/types.h"
#include "sim/layout.h"

// The structures that ConnectX kept from InfiniHost: most segments of a WQE, and translations.
namespace hcasim::mellanox {

inline constexpr std::uint32_t wqe_unit_bytes = 16;
inline constexpr std::uint32_t max_send_wqe_bytes = 63 * wqe_unit_bytes;
inline constexpr std::uint32_t icrc_bytes = 4;

enum class WqeOpcode : std::uint8_t {
  nop = 0x00,
  send_with_inv = 0x01,
  rdma_write = 0x08,
  rdma_write_with_imm = 0x09,
  send = 0x0a,
  send_with_imm = 0x0b,
  lso = 0x0e,
  rdma_read = 0x10,
  compare_swap = 0x11,
  fetch_add = 0x12,
  masked_compare_swap = 0x14,
  masked_fetch_add = 0x15,
  bind_mw = 0x18,
  fast_reg = 0x19,
  local_inv = 0x1b,
};

struct DatagramSegment : sim::Layout<DatagramSegment, 48> {
  using port = Bits<std::uint8_t, 0x00, 25, 24>;
  using pd = Bits<hca::Pd, 0x00, 23, 0>;
  using grh = Byte<bool, 0x05, 7, 7>;
  using source_path_bits = Byte<std::uint8_t, 0x05, 6, 0>;
  using remote_lid = Half<hca::Lid, 0x06>;
  using gid_index = Byte<std::uint8_t, 0x09>;
  using static_rate = Byte<std::uint8_t, 0x0a>;
  using hop_limit = Byte<std::uint8_t, 0x0b>;
  using service_level = Bits<std::uint8_t, 0x0c, 31, 28>;
  using traffic_class = Bits<std::uint8_t, 0x0c, 27, 20>;
  using flow_label = Bits<std::uint32_t, 0x0c, 19, 0>;
  using remote_gid_prefix = Quad<std::uint64_t, 0x10>;
  using remote_guid = Quad<std::uint64_t, 0x18>;
  using remote_qpn = Bits<hca::Qpn, 0x20, 23, 0>;
  using qkey = Bits<std::uint32_t, 0x24>;
};

struct RemoteAddressSegment : sim::Layout<RemoteAddressSegment, 16> {
  using address = Quad<std::uint64_t, 0x0>;
  using rkey = Bits<hca::Key, 0x8>;
};

struct AtomicSegment : sim::Layout<AtomicSegment, 16> {
  using swap_or_add = Quad<std::uint64_t, 0x0>;
  using compare = Quad<std::uint64_t, 0x8>;
};

struct DataSegment : sim::Layout<DataSegment, 16> {
  static constexpr hca::Key end_of_list{0x100};  // as the lkey, ends a short receive WQE

  using is_inline = Flag<0x0, 31>;
  using byte_count = Bits<std::uint32_t, 0x0, 30, 0>;
  using lkey = Bits<hca::Key, 0x4>;
  using address = Quad<std::uint64_t, 0x8>;
};

// The bytes follow it. The next segment starts on a whole unit.
struct InlineSegment : sim::Layout<InlineSegment, 4> {
  using is_inline = Flag<0, 31>;
  using byte_count = Bits<std::uint32_t, 0, 30, 0>;
};

// An entry of the translation table (MTT), or of a fast registration's page list.
struct MttEntry : sim::Layout<MttEntry, 8> {
  using value = Quad<std::uint64_t, 0>;

  static MttEntry of_page(std::uint64_t bus_address) {
    MttEntry entry;
    entry.set<value>(bus_address | 1);
    return entry;
  }
  bool present() const { return (get<value>() & 1) != 0; }
  std::uint64_t page() const { return get<value>() & ~std::uint64_t{7}; }
};

}  // namespace hcasim::mellanox
