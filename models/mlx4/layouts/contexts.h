#pragma once

#include <cstdint>

#include "models/hca/types.h"
#include "sim/layout.h"

// The contexts of queues, as commands carry them.
//
// Each queue's buffer is a run of MTT entries. `mtt_offset` is the first one's byte offset in the
// MTT table, and `log_page_size` is log2 of the page size, less 12.
namespace hcasim::mlx4 {

enum class QpStateCode : std::uint8_t { reset, init, rtr, rts, sq_error, sqd, error, sq_draining };

// With `mlx`, software builds each packet's headers. QP0 and QP1 use it.
enum class ServiceCode : std::uint8_t { rc = 0, uc = 1, ud = 3, xrc = 6, mlx = 7 };

// CONF_SPECIAL_QP names a block of eight QPs, which starts with QP0 and QP1 of two ports.
inline constexpr std::uint32_t special_qps = 8;
constexpr hca::Qpn special_qpn(hca::Qpn base, std::uint32_t number, std::uint32_t port) {
  return hca::Qpn{raw(base) + 2 * number + port - 1};
}

// Set in the number of an XRC target QP, in commands and on the wire.
inline constexpr std::uint32_t xrc_target_bit = 1U << 23;

struct AddressPath : sim::Layout<AddressPath, 0x2c> {
  static constexpr std::uint8_t default_schedule_queue = 0x83;

  using pkey_index = Byte<std::uint8_t, 0x03, 6, 0>;
  using counter_index = Byte<std::uint8_t, 0x04>;
  using grh = Byte<bool, 0x05, 7, 7>;
  using source_path_bits = Byte<std::uint8_t, 0x05, 6, 0>;
  using remote_lid = Half<hca::Lid, 0x06>;
  using ack_timeout = Byte<std::uint8_t, 0x08, 7, 3>;
  using gid_index = Byte<std::uint8_t, 0x09>;
  using static_rate = Byte<std::uint8_t, 0x0a>;
  using hop_limit = Byte<std::uint8_t, 0x0b>;
  using traffic_class = Bits<std::uint8_t, 0x0c, 27, 20>;
  using flow_label = Bits<std::uint32_t, 0x0c, 19, 0>;
  using remote_gid_prefix = Quad<std::uint64_t, 0x10>;
  using remote_guid = Quad<std::uint64_t, 0x18>;
  using schedule_queue = Byte<std::uint8_t, 0x20>;  // includes the next two
  using second_port = Byte<bool, 0x20, 6, 6>;
  using service_level = Byte<std::uint8_t, 0x20, 5, 2>;
};

struct QpContext : sim::Layout<QpContext, 0xf8> {
  static constexpr std::uint32_t primary_path_offset = 0x18;
  static constexpr std::uint32_t alternate_path_offset = 0x44;
  static constexpr std::uint8_t migrated = 3;

  using state = Bits<QpStateCode, 0x00, 31, 28>;
  using service = Bits<ServiceCode, 0x00, 23, 16>;
  using migration_state = Bits<std::uint8_t, 0x00, 12, 11>;
  using pd = Bits<hca::Pd, 0x04, 23, 0>;
  using mtu = Byte<std::uint8_t, 0x08, 7, 5>;  // see mtu_bytes()
  using log_max_message_bytes = Byte<std::uint8_t, 0x08, 4, 0>;
  // Strides are in units of 16 bytes. In the buffer, the queue with the larger stride comes
  // first, and the send queue if they are equal.
  using log_rq_entries = Byte<std::uint8_t, 0x09, 6, 3>;
  using log_rq_stride = Byte<std::uint8_t, 0x09, 2, 0>;
  using sq_no_prefetch = Byte<bool, 0x0a, 7, 7>;
  using log_sq_entries = Byte<std::uint8_t, 0x0a, 6, 3>;
  using log_sq_stride = Byte<std::uint8_t, 0x0a, 2, 0>;
  using reserved_lkey_enabled = Byte<bool, 0x0b, 4, 4>;
  using uar = Bits<std::uint32_t, 0x0c, 23, 0>;
  using local_qpn = Bits<hca::Qpn, 0x10, 23, 0>;
  using remote_qpn = Bits<hca::Qpn, 0x14, 23, 0>;

  using log_ack_request_frequency = Bits<std::uint8_t, 0x70, 31, 28>;
  using log_requester_reads = Bits<std::uint8_t, 0x70, 23, 21>;
  using retry_count = Bits<std::uint8_t, 0x70, 18, 16>;
  using rnr_retry = Bits<std::uint8_t, 0x70, 15, 13>;
  using fast_register_enabled = Flag<0x70, 11>;
  using next_send_psn = Bits<std::uint32_t, 0x78, 23, 0>;
  using send_cqn = Bits<hca::Cqn, 0x7c, 23, 0>;
  using last_acked_psn = Bits<std::uint32_t, 0x88, 23, 0>;

  using log_responder_reads = Bits<std::uint8_t, 0x90, 23, 21>;
  using remote_read = Flag<0x90, 15>;
  using remote_write = Flag<0x90, 14>;
  using remote_atomic = Flag<0x90, 13>;
  using no_credits = Flag<0x90, 4>;  // set with an SRQ
  using min_rnr_timer = Bits<std::uint8_t, 0x94, 28, 24>;
  using next_receive_psn = Bits<std::uint32_t, 0x94, 23, 0>;
  using xrc_domain = Bits<hca::Xrcd, 0x98, 15, 0>;
  using receive_cqn = Bits<hca::Cqn, 0x9c, 23, 0>;
  using doorbell_record = Quad<std::uint64_t, 0xa0>;  // 0 if there is no receive queue
  using qkey = Bits<std::uint32_t, 0xa8>;
  using has_srq = Flag<0xac, 24>;
  using srqn = Bits<hca::Srqn, 0xac, 23, 0>;
  using msn = Bits<std::uint32_t, 0xb0, 23, 0>;
  using rq_wqe_counter = Half<std::uint16_t, 0xb4>;
  using sq_wqe_counter = Half<std::uint16_t, 0xb6>;
  using log_page_size = Byte<std::uint8_t, 0xc8, 5, 0>;
  using mtt_offset = Quad<std::uint64_t, 0xc8, 39, 0>;

  AddressPath path() const {
    return AddressPath::from(ConstBytes{bytes}.subspan(primary_path_offset));
  }
  void set_path(const AddressPath& path) { path.store(Bytes{bytes}.subspan(primary_path_offset)); }
};

// Of QP transitions and QUERY_QP. A transition reads the context's fields that it requires, and
// those of its optional ones that are flagged here.
struct QpMailbox : sim::Layout<QpMailbox, 0x100> {
  static constexpr std::uint32_t context_offset = 8;

  using optional_mask = Bits<std::uint32_t, 0>;
  using alternate_path = Flag<0, 0>;
  using remote_read = Flag<0, 1>;
  using remote_atomic = Flag<0, 2>;
  using remote_write = Flag<0, 3>;
  using pkey_index = Flag<0, 4>;
  using qkey = Flag<0, 5>;
  using min_rnr_timer = Flag<0, 6>;
  using primary_path = Flag<0, 7>;
  using requester_reads = Flag<0, 8>;
  using responder_reads = Flag<0, 9>;
  using migration_state = Flag<0, 10>;
  using retry_count = Flag<0, 12>;
  using rnr_retry = Flag<0, 13>;
  using ack_timeout = Flag<0, 14>;
  using schedule_queue = Flag<0, 16>;
  using counter_index = Flag<0, 20>;

  QpContext context() const { return QpContext::from(ConstBytes{bytes}.subspan(context_offset)); }
  void set_context(const QpContext& context) {
    context.store(Bytes{bytes}.subspan(context_offset));
  }
};

struct CqContext : sim::Layout<CqContext, 0x40> {
  using status = Bits<std::uint8_t, 0x00, 31, 28>;
  using timestamps = Flag<0x00, 19>;
  using collapsed = Flag<0x00, 18>;
  using ignore_overrun = Flag<0x00, 17>;
  using page_offset = Half<std::uint16_t, 0x0a>;
  using log_entries = Bits<std::uint8_t, 0x0c, 28, 24>;
  using uar = Bits<std::uint32_t, 0x0c, 23, 0>;
  using moderation_period = Half<std::uint16_t, 0x10>;  // in microseconds
  using moderation_count = Half<std::uint16_t, 0x12>;
  using eqn = Byte<hca::Eqn, 0x17>;
  using log_page_size = Byte<std::uint8_t, 0x18, 5, 0>;
  using mtt_offset = Quad<std::uint64_t, 0x18, 39, 0>;
  using consumer_index = Bits<std::uint32_t, 0x28, 23, 0>;
  using producer_index = Bits<std::uint32_t, 0x2c, 23, 0>;
  using doorbell_record = Quad<std::uint64_t, 0x38>;
};

enum class EqState : std::uint8_t { armed = 9, fired = 10, always_armed = 11 };

struct EqContext : sim::Layout<EqContext, 0x40> {
  using status = Bits<std::uint8_t, 0x00, 31, 28>;
  using ignore_overrun = Flag<0x00, 17>;
  using state = Bits<EqState, 0x00, 11, 8>;
  using page_offset = Half<std::uint16_t, 0x0a>;
  using log_entries = Byte<std::uint8_t, 0x0c, 4, 0>;
  using vector = Byte<std::uint8_t, 0x17>;
  using log_page_size = Byte<std::uint8_t, 0x18, 5, 0>;
  using mtt_offset = Quad<std::uint64_t, 0x18, 39, 0>;
  using consumer_index = Bits<std::uint32_t, 0x28, 23, 0>;
  using producer_index = Bits<std::uint32_t, 0x2c, 23, 0>;
};

struct SrqContext : sim::Layout<SrqContext, 0x30> {
  using state = Bits<std::uint8_t, 0x00, 31, 28>;
  using log_entries = Bits<std::uint8_t, 0x00, 27, 24>;
  using srqn = Bits<hca::Srqn, 0x00, 23, 0>;
  using log_stride = Byte<std::uint8_t, 0x04, 2, 0>;  // in units of 16 bytes
  using xrc_domain = Half<hca::Xrcd, 0x06>;
  using xrc_cqn = Bits<hca::Cqn, 0x08, 23, 0>;  // 0 unless it is an XRC SRQ
  using log_page_size = Byte<std::uint8_t, 0x10, 5, 0>;
  using mtt_offset = Quad<std::uint64_t, 0x10, 39, 0>;
  using pd = Bits<hca::Pd, 0x18, 23, 0>;
  using limit = Half<std::uint16_t, 0x1c>;
  using wqe_count = Half<std::uint16_t, 0x1e>;
  using wqe_counter = Half<std::uint16_t, 0x22>;
  using doorbell_record = Quad<std::uint64_t, 0x28>;
};

}  // namespace hcasim::mlx4
