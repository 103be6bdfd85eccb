#pragma once

#include <cstdint>

#include "models/mthca/layouts/wqe.h"

// The BARs, the doorbells in a UAR page, and Arbel's doorbell records. A doorbell is one store.
namespace hcasim::mthca {

inline constexpr std::uint32_t control_bar = 0;
inline constexpr std::uint32_t uar_bar = 2;
inline constexpr std::uint32_t table_bar = 4;  // Tavor's own memory
inline constexpr std::uint32_t uar_page_bytes = 4096;
inline constexpr std::uint32_t driver_uar = 1;  // the only page that reaches the EQ
inline constexpr std::uint32_t doorbell_bytes = 8;
inline constexpr std::uint32_t command_status_offset = 0x80698;  // in BAR 0

// Describes the first WQE of a post, as its predecessor does. Each chip has fields of its own.
struct SendDoorbell : sim::Layout<SendDoorbell, doorbell_bytes> {
  static constexpr std::uint32_t offset = 0x10;
  static constexpr std::uint32_t arbel_max_wqes = 255;

  using tavor_block = Bits<std::uint32_t, 0, 31, 6>;
  using arbel_count = Bits<std::uint8_t, 0, 31, 24>;
  using arbel_counter = Bits<std::uint16_t, 0, 23, 8>;  // of the WQEs posted before
  using fence = Flag<0, 5>;
  using opcode = Bits<WqeOpcode, 0, 4, 0>;
  using qpn = Bits<hca::Qpn, 4, 31, 8>;
  using units = Bits<std::uint8_t, 4, 5, 0>;
};

// Only Tavor has it.
struct ReceiveDoorbell : sim::Layout<ReceiveDoorbell, doorbell_bytes> {
  static constexpr std::uint32_t offset = 0x18;
  static constexpr std::uint32_t max_wqes = 256;

  using block = Bits<std::uint32_t, 0, 31, 6>;
  using units = Bits<std::uint8_t, 0, 5, 0>;     // 0 for an SRQ
  using number = Bits<std::uint32_t, 4, 31, 8>;  // of the QP or SRQ
  using count = Bits<std::uint8_t, 4, 7, 0>;     // 0 stands for 256

  std::uint32_t address() const { return get<block>() * wqe_alignment; }
  std::uint32_t credits() const { return get<count>() == 0 ? max_wqes : get<count>(); }
};

enum class TavorCqCommand : std::uint8_t { advance = 1, arm = 2, arm_solicited = 3 };
enum class ArbelCqCommand : std::uint8_t { arm_solicited = 1, arm = 2 };

struct CqDoorbell : sim::Layout<CqDoorbell, doorbell_bytes> {
  static constexpr std::uint32_t offset = 0x20;
  static constexpr std::uint32_t tavor_arm_parameter = 0xffff'ffff;

  using arbel_sequence = Bits<std::uint8_t, 0, 29, 28>;
  using arbel_command = Bits<ArbelCqCommand, 0, 26, 24>;
  using tavor_command = Bits<TavorCqCommand, 0, 27, 24>;
  using cqn = Bits<hca::Cqn, 0, 23, 0>;
  // To advance, one less than the number of CQEs. On Arbel, the consumer index.
  using parameter = Bits<std::uint32_t, 4>;
};

// Both chips take Tavor's form here.
struct EqDoorbell : sim::Layout<EqDoorbell, doorbell_bytes> {
  static constexpr std::uint32_t offset = 0x28;
  static constexpr std::uint8_t arm = 2;  // for `command`
  static constexpr std::uint8_t set_index = 4;

  using command = Bits<std::uint8_t, 0, 27, 24>;
  using eqn = Bits<hca::Eqn, 0, 5, 0>;
  using consumer_index = Bits<std::uint32_t, 4, 23, 0>;
};

enum class RecordType : std::uint8_t { cq_consumer = 1, cq_arm = 2, sq = 3, rq = 4, srq = 5 };

struct DoorbellRecord : sim::Layout<DoorbellRecord, 8> {
  static constexpr std::uint32_t per_page = 512;

  using counter = Bits<std::uint32_t, 0>;  // of WQEs modulo 2^16, or of CQEs read
  using number = Bits<std::uint32_t, 4, 31, 8>;
  using type = Bits<RecordType, 4, 7, 5>;
  using arm_sequence = Bits<std::uint8_t, 4, 4, 3>;
  using arm_command = Bits<ArbelCqCommand, 4, 2, 0>;
};

}  // namespace hcasim::mthca
