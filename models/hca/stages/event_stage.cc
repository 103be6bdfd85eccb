#include "models/hca/stages/event_stage.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "models/hca/qp_rules.h"

namespace hcasim::hca {

EventStage::EventStage(Core& core) : PipelineStage{core, Block::events} {
  pipeline_.events.set_consumer(*this);
}

CommandStatus EventStage::create(Eqn eqn, const EqContext& context) {
  constexpr std::uint32_t shortest_event = 8;
  if (!is_usable(context.ring, shortest_event) || !std::has_single_bit(context.ring.entries))
    return CommandStatus::bad_parameter;
  if (!eqs_.try_emplace(eqn, EventQueue{context}).second) return CommandStatus::bad_state;
  core_.translations.drop(context.ring);
  return CommandStatus::ok;
}

CommandStatus EventStage::destroy(Eqn eqn) {
  if (eqs_.erase(eqn) == 0) return CommandStatus::bad_state;
  wake();
  return CommandStatus::ok;
}

void EventStage::clear() {
  eqs_.clear();
  route_async_events(std::nullopt);
}

void EventStage::route_async_events(std::optional<Eqn> eqn) {
  async_eq_ = eqn;
  wake();
}

void EventStage::update(Eqn eqn, std::uint32_t consumer_index, bool arm) {
  const auto found = eqs_.find(eqn);
  if (found == eqs_.end()) return;
  EventQueue& eq = found->second;
  eq.consumed = consumer_index;
  eq.context.armed = eq.context.armed || arm;
  if (eq.unread() != 0) interrupt_if_armed(eq, Turn{chip_.now()});
  wake();
}

void EventStage::tick(Time now) {
  if (is_busy(now) || pipeline_.events.ready_at() > now || is_blocked()) return;
  const PendingEvent& pending = pipeline_.events.front();
  const std::optional<Eqn> eqn = destination();
  if (eqn && eqs_.contains(*eqn)) {
    Turn turn{now, pending.work, pending.leg};
    if (write(turn, eqs_.at(*eqn), pending.event) == Progress::stalled) return stall(turn);
  }
  pipeline_.events.pop();
  stay_busy(now, chip_.config.completion);
}

Time EventStage::next_wake() const {
  if (pipeline_.events.empty() || is_blocked()) return never;
  return when_free(pipeline_.events.ready_at());
}

std::optional<Eqn> EventStage::destination() const {
  const std::optional<Eqn> named = pipeline_.events.front().eq;
  return named ? named : async_eq_;
}

bool EventStage::is_blocked() const {
  const std::optional<Eqn> eqn = destination();
  const auto found = eqn ? eqs_.find(*eqn) : eqs_.end();
  return found != eqs_.end() && found->second.unread() >= found->second.context.ring.entries;
}

Progress EventStage::write(Turn& turn, EventQueue& eq, const Event& event) {
  const Ring& ring = eq.context.ring;
  const SlotRun slot = core_.mover.locate(turn, ring, eq.produced);
  if (slot.progress != Progress::done) return slot.progress;

  sim::BufferRef buffer = chip_.simulation.buffers.take();
  chip_.formats.encode_event(eq.context, eq.produced++, event, buffer->bytes().first(ring.stride));
  // As with a CQE, the time spent behind data is the data's.
  const Turn sent{std::max(turn.now, chip_.pcie.writes_sent_at()), turn.work, turn.leg};
  chip_.pcie.write(slot.address, std::move(buffer), 0, ring.stride);
  interrupt_if_armed(eq, sent);
  return Progress::done;
}

void EventStage::interrupt_if_armed(EventQueue& eq, const Turn& turn) {
  if (!std::exchange(eq.context.armed, false)) return;
  chip_.trace(turn, sim::Step::interrupt, turn.now, chip_.pcie.interrupt(eq.context.vector));
}

}  // namespace hcasim::hca
