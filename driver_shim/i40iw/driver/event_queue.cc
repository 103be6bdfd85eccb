#include "driver_shim/i40iw/driver/event_queue.h"

#include <utility>

#include "models/i40iw/layouts/events.h"
#include "models/i40iw/layouts/registers.h"

namespace hcasim::i40iw::driver {

template <typename Entry>
EventQueue<Entry>::EventQueue(Core& core, hca::Eqn eqn, Handler handler)
    : host_{core.host},
      eqn_{eqn},
      handler_{std::move(handler)},
      buffer_{host_.memory().allocate(std::uint64_t{entries} * Entry::size)} {
  const hca::EqContext context{
      .ring = {.entries = entries, .stride = Entry::size, .contiguous = buffer_},
      .vector = raw(eqn),
      .armed = true};
  host_.pcie().set_interrupt_handler(context.vector, [this] { on_interrupt(); });
  core.run([&](hca::Engine& engine) {
    if (eqn == async_events) engine.route_async_events(eqn);
    return engine.create_eq(eqn, context);
  });
}

template <typename Entry>
void EventQueue<Entry>::on_interrupt() {
  while (true) {
    Entry entry;
    host_.memory().read(buffer_ + std::uint64_t{consumed_ % entries} * Entry::size, entry.bytes);
    if (entry.template get<typename Entry::valid>() != polarity(consumed_, entries)) break;
    ++consumed_;
    handler_(entry);
  }
  EqDoorbell doorbell;
  doorbell.set<EqDoorbell::eqn>(eqn_);
  doorbell.set<EqDoorbell::consumed>(consumed_ & EqDoorbell::consumed::max);
  host_.pcie().mmio_write(register_bar, EqDoorbell::offset, doorbell.bytes);
}

template class EventQueue<Aeqe>;
template class EventQueue<Ceqe>;

}  // namespace hcasim::i40iw::driver
