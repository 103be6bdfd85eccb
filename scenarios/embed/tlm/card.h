#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <systemc>
#include <tlm>

#include "scenarios/embed/tlm/fabric.h"

namespace hcasim::embed {

// What a card has done on its DMA socket and its interrupt line.
struct CardStatistics {
  std::uint64_t dma_reads = 0;
  std::uint64_t dma_writes = 0;
  std::uint64_t dma_errors = 0;
  std::uint64_t interrupts = 0;
  // The most by which the platform has made one of them later than the card's PCIe model had it.
  sc_core::sc_time longest_lag;
};

// A ConnectX-3 with its PCIe link, so the sockets are where the root complex meets the platform.
// They follow the TLM-2.0 base protocol, loosely timed.
class Card : public sc_core::sc_module {
 public:
  // The addresses on `registers`.
  static constexpr std::uint64_t bar0_offset = 0;
  static constexpr std::uint64_t bar0_size = 0x10'0000;
  static constexpr std::uint64_t bar2_offset = 0x80'0000;
  static constexpr std::uint64_t bar2_size = 0x80'0000;
  static constexpr std::uint64_t registers_size = bar2_offset + bar2_size;
  static constexpr std::uint64_t clear_interrupt = bar0_offset + 0xf'0058;

  tlm::tlm_target_socket<> registers{"registers"};
  tlm::tlm_initiator_socket<> dma{"dma"};
  // A level. It rises with an interrupt of any event queue, and falls on a write to
  // `clear_interrupt`.
  sc_core::sc_out<bool> interrupt{"interrupt"};

  // Takes the place of `node` in the fabric's setup.
  Card(const sc_core::sc_module_name& name, Fabric& fabric, std::string_view node);
  ~Card() override;

  std::uint16_t lid() const;
  const CardStatistics& statistics() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hcasim::embed
