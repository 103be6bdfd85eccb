#pragma once

#include <cstdint>

#include "models/hca/engine.h"
#include "models/host/pci_function.h"
#include "models/mthca/chip.h"
#include "models/mthca/layouts/doorbells.h"

namespace hcasim::mthca {

// Decodes the stores to the UAR pages. Those that are not a whole doorbell are ignored.
class Doorbells {
 public:
  Doorbells(Chip chip, hca::Engine& engine) : chip_{chip}, engine_{engine} {}

  void on_write(const host::MmioWrite& write);

 private:
  void on_send(hca::DoorbellPage page, const SendDoorbell& doorbell, Time sent);
  void on_receive(hca::DoorbellPage page, const ReceiveDoorbell& doorbell);
  void on_tavor_cq(hca::DoorbellPage page, const CqDoorbell& doorbell);
  void on_arbel_cq(hca::DoorbellPage page, const CqDoorbell& doorbell);
  void on_eq(hca::DoorbellPage page, const EqDoorbell& doorbell);

  Chip chip_;
  hca::Engine& engine_;
  std::uint32_t events_read_ = 0;  // of the one EQ
};

}  // namespace hcasim::mthca
