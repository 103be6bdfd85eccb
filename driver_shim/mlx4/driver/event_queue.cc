#include "driver_shim/mlx4/driver/event_queue.h"

#include <utility>
#include <vector>

#include "models/mlx4/layouts/contexts.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4::driver {

EventQueue::EventQueue(host::Host& host, Commands& commands, MttTable& mtts, hca::Eqn eqn,
                       std::uint32_t entry_bytes, Handler handler)
    : host_{host},
      eqn_{eqn},
      entry_bytes_{entry_bytes},
      handler_{std::move(handler)},
      buffer_{host.memory().allocate(std::uint64_t{entries} * entry_bytes)} {
  std::vector<host::BusAddress> pages;
  for (std::uint32_t offset = 0; offset < entries * entry_bytes; offset += host::page_size) {
    pages.push_back(buffer_ + offset);
  }
  EqContext context;
  context.set<EqContext::state>(EqState::armed);
  context.set<EqContext::log_entries>(log_entries);
  context.set<EqContext::vector>(vector);
  context.set<EqContext::mtt_offset>(require(mtts.allocate(pages), "map an event queue").offset());
  commands.require(
      {.opcode = CommandOpcode::sw2hw_eq, .in_modifier = raw(eqn), .input = context.bytes});
  host.pcie().set_interrupt_handler(vector, [this] { on_interrupt(); });
}

void EventQueue::on_interrupt() {
  while (true) {
    Eqe eqe;
    const std::uint32_t slot_end = (consumed_ % entries + 1) * entry_bytes_;
    host_.memory().read(buffer_ + (slot_end - Eqe::size), eqe.bytes);
    if (eqe.get<Eqe::owner>() != owner_bit(consumed_, entries)) break;
    ++consumed_;
    handler_(eqe);
  }
  arm();
}

void EventQueue::arm() {
  EqDoorbell doorbell;
  doorbell.set<EqDoorbell::arm>(true);
  doorbell.set<EqDoorbell::consumer_index>(consumed_ & EqDoorbell::consumer_index::max);
  host_.pcie().mmio_write(uar_bar, eq_doorbell_offset(eqn_), doorbell.bytes);
}

}  // namespace hcasim::mlx4::driver
