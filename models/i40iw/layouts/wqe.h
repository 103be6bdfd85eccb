#pragma once

#include <array>
#include <cstdint>

#include "models/hca/types.h"
#include "models/host/memory.h"
#include "models/i40iw/layouts/stag.h"
#include "models/i40iw/layouts/words.h"

// Send and receive WQEs. Each kind of send is a view of the WQE's first quantum.
namespace hcasim::i40iw {

inline constexpr std::uint32_t quantum_bytes = 32;
inline constexpr std::uint32_t max_send_quanta = 2;
inline constexpr std::uint32_t receive_quanta = 4;
inline constexpr std::uint32_t receive_wqe_bytes = receive_quanta * quantum_bytes;

enum class WqeOpcode : std::uint8_t {
  rdma_write = 0x00,
  rdma_read = 0x01,
  send = 0x03,
  send_with_inv = 0x04,
  send_solicited = 0x05,
  send_solicited_with_inv = 0x06,
  bind_mw = 0x08,
  fast_reg = 0x09,
  local_inv = 0x0a,
  rdma_read_with_inv = 0x0b,
  nop = 0x0c,
  rdma_write_solicited = 0x0d,  // what libirdma makes of a solicited Write
};

// What every WQE has. A receive uses only `extra_fragments` and `valid`.
struct WqeHeader : Words<WqeHeader, quantum_bytes> {
  using remote_offset = Quad<std::uint64_t, 16>;
  using remote_stag = Quad<hca::Key, 24, 31, 0>;  // of a send, the one to invalidate
  using opcode = Quad<WqeOpcode, 24, 37, 32>;
  using extra_fragments = Quad<std::uint32_t, 24, 41, 38>;
  using has_immediate = Quad<bool, 24, 47, 47>;  // of a later generation's Write
  using inline_length = Quad<std::uint32_t, 24, 55, 48>;
  using is_inline = Quad<bool, 24, 57, 57>;
  using streaming = Quad<bool, 24, 58, 58>;
  using wait_for_first_fpdu = Quad<bool, 24, 59, 59>;
  using read_fence = Quad<bool, 24, 60, 60>;
  using local_fence = Quad<bool, 24, 61, 61>;
  using signaled = Quad<bool, 24, 62, 62>;
  using valid = Quad<bool, 24, 63, 63>;

  // Such a NOP only fills a quantum. It is no work request, and nothing counts it.
  bool is_padding() const {
    return get<opcode>() == WqeOpcode::nop && !get<signaled>() && !get<read_fence>() &&
           !get<local_fence>();
  }
};

struct Fragment : Words<Fragment, 16> {
  static constexpr std::array<std::uint32_t, 3> offsets{0, 32, 48};

  using address = Quad<std::uint64_t, 0>;
  using length = Quad<std::uint32_t, 8, 31, 0>;
  using stag = Quad<hca::Key, 8, 63, 32>;
};
inline constexpr std::uint32_t max_fragments = Fragment::offsets.size();

// Inline data fills the place of the first fragment, and then the second quantum.
inline constexpr std::uint32_t first_inline_bytes = Fragment::size;
inline constexpr std::uint32_t max_inline_bytes = first_inline_bytes + quantum_bytes;

constexpr std::uint32_t quanta_for(std::uint64_t fragments, std::uint64_t inline_bytes) {
  return fragments > 1 || inline_bytes > first_inline_bytes ? max_send_quanta : 1;
}

struct BindWqe : Words<BindWqe, quantum_bytes> {
  using address = Quad<std::uint64_t, 0>;
  using parent = Quad<hca::Key, 8, 31, 0>;
  using window = Quad<hca::Key, 8, 63, 32>;
  using length = Quad<std::uint64_t, 16>;
  using rights = Quad<Rights, 24, 52, 48>;
  using va_based = Quad<bool, 24, 53, 53>;
  using type_1 = Quad<bool, 24, 54, 54>;
};

struct FastRegisterWqe : Words<FastRegisterWqe, quantum_bytes> {
  using address = Quad<std::uint64_t, 0>;  // if zero-based, the first byte's offset in its page
  using pbl_index_high = Quad<std::uint32_t, 8, 11, 0>;
  using first_frame = Quad<std::uint64_t, 8, 63, 12>;
  using length = Quad<std::uint64_t, 16, 40, 0>;
  using pbl_index_low = Quad<std::uint32_t, 16, 63, 48>;
  using stag = Quad<hca::Key, 24, 31, 0>;
  using level = Quad<PblLevel, 24, 45, 44>;
  using page_size = Quad<PageSize, 24, 47, 46>;
  using rights = Quad<Rights, 24, 52, 48>;
  using va_based = Quad<bool, 24, 53, 53>;

  std::uint32_t pbl_index() const { return get<pbl_index_high>() << 16 | get<pbl_index_low>(); }
  void set_pbl_index(std::uint32_t index) {
    set<pbl_index_high>(index >> 16);
    set<pbl_index_low>(index & 0xffff);
  }
  host::BusAddress first_page() const {
    return host::BusAddress{get<first_frame>() << first_frame::shift};
  }
  void set_first_page(host::BusAddress page) { set<first_frame>(raw(page) >> first_frame::shift); }
};

struct LocalInvalidateWqe : Words<LocalInvalidateWqe, quantum_bytes> {
  using stag = Quad<hca::Key, 8, 63, 32>;
};

}  // namespace hcasim::i40iw
