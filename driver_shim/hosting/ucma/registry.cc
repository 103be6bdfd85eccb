#include "driver_shim/hosting/ucma/registry.h"

namespace hcasim::hosting::ucma {
namespace {

// The program could not tell whose event it is until it has named the ID.
void deliver(Id& id, const Event& event) {
  if (id.uid != 0) id.queue->push({event, id.number});
}

}  // namespace

void Registry::add_card(std::uint32_t address, std::unique_ptr<Transport> transport) {
  cards_.push_back({address, std::move(transport)});
}

Id& Registry::create(EventQueue& queue, std::uint64_t uid, const Terms& terms) {
  const std::uint32_t number = next_number_++;
  return ids_[number] = {.number = number, .uid = uid, .queue = &queue, .terms = terms};
}

Id* Registry::find(std::uint32_t number) {
  const auto found = ids_.find(number);
  return found == ids_.end() ? nullptr : &found->second;
}

void Registry::destroy(Id& id) {
  const std::uint32_t number = id.number;
  if (id.endpoint) id.endpoint->close();
  ports_.unbind(id);
  if (id.state == Id::State::listening) {
    const cm::Port port = id.terms.source.value().port;
    if (!ports_.is_listened_on(id.terms.space, port)) {
      for (const Card& card : cards_) card.transport->stop_listening(id.terms.space, port);
      vacated_.emplace(id.terms.space, port);
    }
  }
  const auto unread =
      id.queue->take_if([&](const QueuedEvent& event) { return event.id == number; });
  std::erase_if(joins_, [&](const auto& entry) { return entry.second.id == number; });
  ids_.erase(number);
  for (const QueuedEvent& event : unread) {
    if (Id* const request = event.request ? find(*event.request) : nullptr) destroy(*request);
  }
}

void Registry::destroy_all_of(const EventQueue& queue) {
  std::vector<std::uint32_t> numbers;
  for (const auto& [number, id] : ids_) {
    if (id.queue == &queue) numbers.push_back(number);
  }
  for (const std::uint32_t number : numbers) {
    if (Id* const id = find(number)) destroy(*id);
  }
}

void Registry::migrate(Id& id, EventQueue& to) {
  const auto unread =
      id.queue->take_if([&](const QueuedEvent& event) { return event.id == id.number; });
  id.queue = &to;
  for (const QueuedEvent& event : unread) {
    if (Id* const request = event.request ? find(*event.request) : nullptr) request->queue = &to;
    to.push(event);
  }
}

rdma_ucm_event_resp Registry::peek(const EventQueue& queue) const {
  const QueuedEvent& next = queue.front();
  return {.uid = next.join ? joins_.at(*next.join).uid : ids_.at(next.id).uid,
          .id = next.join.value_or(next.request.value_or(next.id)),
          .event = raw(next.event.type),
          .status = static_cast<std::uint32_t>(next.event.status),
          .param = next.event.parameters};
}

void Registry::consume(EventQueue& queue) {
  const QueuedEvent& next = queue.front();
  Id& id = ids_.at(next.id);
  ++id.events_read;
  if (next.request) ++id.backlog;
  if (next.join) ++joins_.at(*next.join).events_read;
  queue.pop();
}

Result<std::uint32_t> Registry::join(Id& id, std::uint64_t uid, const SocketAddress& group) {
  const bool has_address = id.state == Id::State::bound || id.state == Id::State::address_resolved;
  if (!id.endpoint || !has_address || id.terms.qp_type != QpType::ud) return Errno::einval;
  const Result<rdma_ucm_ud_param> destination = id.endpoint->join(group);
  if (!destination) return destination.error();
  const std::uint32_t number = next_number_++;
  joins_[number] = {id.number, uid};
  id.queue->push({.event = {EventType::multicast_join, 0, {.ud = *destination}},
                  .id = id.number,
                  .join = number});
  return number;
}

const Join* Registry::find_join(std::uint32_t number) const {
  const auto found = joins_.find(number);
  return found == joins_.end() ? nullptr : &found->second;
}

void Registry::leave(std::uint32_t number) {
  ids_.at(joins_.at(number).id).queue->take_if([&](const QueuedEvent& event) {
    return event.join == number;
  });
  joins_.erase(number);
}

Report Registry::reporter(const Id& id) {
  return [this, number = id.number](const Event& event, Time delay) {
    if (delay == Time{0}) return deliver(ids_.at(number), event);
    later(ids_.at(number), delay, [event](Id& same) { deliver(same, event); });
  };
}

void Registry::later(const Id& id, Time delay, std::function<void(Id&)> action) {
  timers_.after(delay, [this, number = id.number, act = std::move(action)] {
    if (Id* const same = find(number)) act(*same);
  });
}

}  // namespace hcasim::hosting::ucma
