#pragma once

#include <cstdint>

#include "models/hca/types.h"
#include "sim/layout.h"

// Where the registers are, what is stored to them, and the doorbell records in host memory.
namespace hcasim::mlx4 {

// BAR 0 is the kernel's: commands, reset and the clock.
inline constexpr unsigned control_bar = 0;
inline constexpr std::uint32_t control_bar_bytes = MiB;
inline constexpr std::uint32_t hcr_offset = 0x80680;
inline constexpr std::uint32_t ownership_offset = 0x8069c;  // reads 0 once, until 0 is written
inline constexpr std::uint32_t reset_offset = 0xf0010;      // write 1
// Drivers learn these from QUERY_FW.
inline constexpr std::uint32_t error_buffer_offset = 0x1f020;
inline constexpr std::uint32_t error_buffer_words = 16;  // the first is 0 until a fatal error
inline constexpr std::uint32_t clock_offset = 0x78f50;
inline constexpr std::uint32_t clear_interrupt_offset = 0xf0058;

struct ControlWord : sim::Layout<ControlWord, 4> {
  using value = Bits<std::uint32_t, 0>;
};

// BAR 2 holds the user access regions (UARs), a page each, and then a BlueFlame page for each.
inline constexpr unsigned uar_bar = 2;
inline constexpr std::uint32_t uar_page_bytes = 4 * KiB;
inline constexpr std::uint32_t uar_pages = 1024;
inline constexpr std::uint32_t uar_area_bytes = uar_pages * uar_page_bytes;
inline constexpr std::uint32_t uar_bar_bytes = 2 * uar_area_bytes;

constexpr std::uint32_t uar_offset(std::uint32_t uar) { return uar * uar_page_bytes; }
constexpr std::uint32_t blueflame_offset(std::uint32_t uar) {
  return uar_area_bytes + uar_offset(uar);
}

// A BlueFlame register is two buffers, which software fills in turn.
inline constexpr std::uint32_t blueflame_register_bytes = 512;
inline constexpr std::uint32_t blueflame_buffer_bytes = blueflame_register_bytes / 2;

// It carries no index: the card finds new WQEs by their owner bits.
struct SendDoorbell : sim::Layout<SendDoorbell, 4> {
  static constexpr std::uint32_t offset = 0x14;  // in a UAR
  using qpn = Bits<hca::Qpn, 0, 31, 8>;
};

enum class ArmCommand : std::uint8_t { solicited = 1, any = 2 };

struct CqDoorbell : sim::Layout<CqDoorbell, 8> {
  static constexpr std::uint32_t offset = 0x20;    // in a UAR
  using sequence = Bits<std::uint8_t, 0, 29, 28>;  // from 1, plus one for each event read
  using command = Bits<ArmCommand, 0, 25, 24>;
  using cqn = Bits<hca::Cqn, 0, 23, 0>;
  using consumer_index = Bits<std::uint32_t, 4, 23, 0>;
};

// The first UARs hold these, four to a page.
struct EqDoorbell : sim::Layout<EqDoorbell, 4> {
  static constexpr std::uint32_t first_offset = 0x800;
  static constexpr std::uint32_t stride = 8;
  static constexpr std::uint32_t per_page = 4;
  using arm = Flag<0, 31>;
  using consumer_index = Bits<std::uint32_t, 0, 23, 0>;
};

constexpr std::uint32_t eq_doorbell_offset(hca::Eqn eqn) {
  return uar_offset(raw(eqn) / EqDoorbell::per_page) + EqDoorbell::first_offset +
         EqDoorbell::stride * (raw(eqn) % EqDoorbell::per_page);
}

// Core clock cycles since power-on.
struct ClockRegister : sim::Layout<ClockRegister, 8> {
  using cycles = Quad<std::uint64_t, 0>;
};

// Of a receive queue or an SRQ.
struct ReceiveDoorbellRecord : sim::Layout<ReceiveDoorbellRecord, 4> {
  using posted = Bits<std::uint16_t, 0, 15, 0>;
};

struct CqDoorbellRecord : sim::Layout<CqDoorbellRecord, 8> {
  using consumer_index = Bits<std::uint32_t, 0, 23, 0>;
  // A copy of the last CqDoorbell.
  using arm_sequence = Bits<std::uint8_t, 4, 29, 28>;
  using arm_command = Bits<ArmCommand, 4, 25, 24>;
  using arm_index = Bits<std::uint32_t, 4, 23, 0>;
};

// The owner bit that makes entry `counter` of a send queue, CQ or EQ valid: 0 on the first lap.
constexpr bool owner_bit(std::uint32_t counter, std::uint32_t entries) {
  return (counter & entries) != 0;
}

}  // namespace hcasim::mlx4
