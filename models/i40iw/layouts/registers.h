#pragma once

#include <cstdint>

#include "models/hca/types.h"
#include "models/i40iw/layouts/words.h"

// Doorbells, and the shadow areas in host memory that go with them.
namespace hcasim::i40iw {

inline constexpr std::uint16_t pci_vendor = 0x8086;
inline constexpr std::uint16_t pci_device = 0x37d0;

inline constexpr std::uint32_t register_bar = 0;
// All programs share one page of doorbells.
inline constexpr std::uint64_t doorbell_page = 0x40'0000;

struct SendDoorbell : Words<SendDoorbell, 4> {
  static constexpr std::uint64_t offset = doorbell_page;
  using qpn = Bits<hca::Qpn, 0>;
};

// It sends the card to the CQ's shadow area.
struct CqDoorbell : Words<CqDoorbell, 4> {
  static constexpr std::uint64_t offset = doorbell_page + 0x40;
  using cqn = Bits<hca::Cqn, 0>;
};

// Gives an event queue's entries back, and unmasks its interrupt. The model's own: it stands for
// several of the card's registers.
struct EqDoorbell : Words<EqDoorbell, 8> {
  static constexpr std::uint64_t offset = 0;
  using consumed = Quad<std::uint32_t, 0, 23, 0>;
  using eqn = Quad<hca::Eqn, 0, 63, 32>;
};

inline constexpr std::uint32_t shadow_bytes = 64;

// The card writes it.
struct QpShadow : Words<QpShadow, 8> {
  using send_tail = Quad<std::uint32_t, 0, 14, 0>;  // in quanta
};

// The first word of a CQ's shadow area, which is all that the card reads to find room.
struct CqConsumer : Words<CqConsumer, 4> {
  using index = Bits<std::uint32_t, 0>;
};

// Software writes it.
struct CqShadow : Words<CqShadow, 40> {
  using consumer_index = Bits<std::uint32_t, 0>;  // within the ring
  using arm_any = Quad<bool, 32, 14, 14>;
  using arm_solicited = Quad<bool, 32, 15, 15>;  // set by every arming
  using arm_sequence = Quad<std::uint8_t, 32, 17, 16>;
};

}  // namespace hcasim::i40iw
