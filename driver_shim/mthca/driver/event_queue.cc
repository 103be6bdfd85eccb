#include "driver_shim/mthca/driver/event_queue.h"

#include <utility>

namespace hcasim::mthca::driver {
namespace {

using mellanox::Eqe;

constexpr std::uint32_t eq_entries = 1024;
constexpr std::uint32_t eq_bytes = eq_entries * Eqe::size;
constexpr std::uint32_t eq_vector = 0;

}  // namespace

// As in a CQ, the card clears an entry's owner bit and software sets it again.
EventQueue::EventQueue(Core& core, Handler handler)
    : host_{core.host()}, handler_{std::move(handler)}, buffer_{host_.memory().allocate(eq_bytes)} {
  host_.memory().fill(buffer_, eq_bytes, 0x80);
  host_.pcie().set_interrupt_handler(eq_vector, [this] { on_interrupt(); });
  const hca::EqContext context{
      .ring = {.entries = eq_entries, .stride = Eqe::size, .contiguous = buffer_},
      .vector = eq_vector,
      .armed = true};
  const auto create = [&](hca::Engine& engine) {
    engine.route_async_events(the_eq);
    return Answer{engine.create_eq(the_eq, context)};
  };
  require(core.run(create), "create an event queue");
}

void EventQueue::on_interrupt() {
  while (true) {
    const host::BusAddress slot = buffer_ + std::uint64_t{consumed_ % eq_entries} * Eqe::size;
    Eqe eqe;
    host_.memory().read(slot, eqe.bytes);
    if (eqe.get<Eqe::owner>()) break;
    handler_(eqe);
    eqe.set<Eqe::owner>(true);
    host_.memory().write(slot, eqe.bytes);
    ++consumed_;
  }
  ring(EqDoorbell::set_index);
  ring(EqDoorbell::arm);
}

void EventQueue::ring(std::uint8_t command) {
  EqDoorbell doorbell;
  doorbell.set<EqDoorbell::command>(command);
  doorbell.set<EqDoorbell::eqn>(the_eq);
  doorbell.set<EqDoorbell::consumer_index>(consumed_ & EqDoorbell::consumer_index::max);
  host_.pcie().mmio_write(uar_bar, driver_uar * uar_page_bytes + EqDoorbell::offset,
                          doorbell.bytes);
}

}  // namespace hcasim::mthca::driver
