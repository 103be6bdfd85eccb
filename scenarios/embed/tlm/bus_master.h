#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <cstdint>
#include <deque>

#include "models/host/pci_function.h"
#include "scenarios/embed/tlm/pacer.h"
#include "sim/thread.h"

namespace hcasim::embed {

// Sits in a host's slot in place of a card, and sends the driver's accesses out of a socket, in
// order. Writes are posted. A read blocks only the sim::Thread that makes it.
class BusMaster final : public sc_core::sc_module, public host::PciFunction {
 public:
  tlm_utils::simple_initiator_socket<BusMaster> socket{"socket"};

  BusMaster(const sc_core::sc_module_name& name, Pacer& pacer, std::uint64_t card_base);

  void on_write(const host::MmioWrite& write) override;
  void on_read(std::uint32_t bar, std::uint64_t offset, Bytes into) override;

 private:
  struct Access {
    host::MmioWrite place;  // with the data of a write
    Bytes into;             // empty for a write
  };

  void submit(const Access& access);
  void serve();
  void perform(Access& access);

  Pacer& pacer_;
  std::uint64_t card_base_;
  std::deque<Access> accesses_;
  std::uint64_t finished_count_ = 0;
  sc_core::sc_event submitted_;
  sim::Signal read_finished_;
  tlm::tlm_generic_payload payload_;
};

}  // namespace hcasim::embed
