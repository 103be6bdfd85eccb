#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <cstdint>
#include <optional>

#include "models/external/card.h"
#include "scenarios/embed/tlm/dma_port.h"
#include "scenarios/embed/tlm/interrupt_line.h"
#include "scenarios/embed/tlm/pacer.h"
#include "scenarios/embed/tlm/register_map.h"

namespace hcasim::embed {

// Turns transactions into accesses to a card's BARs.
class RegisterPort : public sc_core::sc_module {
 public:
  // It also turns nb_transport into b_transport, and denies DMI.
  tlm_utils::simple_target_socket<RegisterPort> socket{"socket"};

  RegisterPort(const sc_core::sc_module_name& name, external::Card& card, Pacer& pacer,
               const DmaPort& dma, InterruptLine& line, Time pcie_latency);

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned transport_dbg(tlm::tlm_generic_payload& payload);
  void write(std::uint64_t address, ConstBytes data, const sc_core::sc_time& delay);
  void read(std::uint64_t address, Bytes into);
  void keep_busy_until_output_lands(Bytes command_word);

  external::Card& card_;
  Pacer& pacer_;
  const DmaPort& dma_;
  InterruptLine& line_;
  Time patience_;
  sc_core::sc_event answered_;
  // The transfers submitted when the last command was first seen to be over.
  std::optional<std::uint64_t> command_transfers_ = 0;
};

}  // namespace hcasim::embed
