// From a peer's request to a new ID.

#include <algorithm>

#include "driver_shim/hosting/ucma/registry.h"

namespace hcasim::hosting::ucma {
namespace {

constexpr std::uint32_t max_backlog = 1024;

}  // namespace

Errno Registry::listen(Id& id, std::uint32_t backlog) {
  Errno outcome = id.state == Id::State::bound ? ports_.check_sole_owner(id) : bind(id, {});
  if (outcome != Errno::ok) return outcome;
  const cm::Port port = id.terms.source.value().port;
  if (!ports_.is_listened_on(id.terms.space, port)) outcome = start_listening(id.terms.space, port);
  if (outcome != Errno::ok) return outcome;
  vacated_.erase({id.terms.space, port});
  id.state = Id::State::listening;
  id.backlog = backlog == 0 ? max_backlog : std::min(backlog, max_backlog);
  return Errno::ok;
}

// Every card listens, and the port table says whether an ID wants what comes.
Errno Registry::start_listening(cm::PortSpace space, cm::Port port) {
  for (auto card = cards_.begin(); card != cards_.end(); ++card) {
    const Errno outcome = card->transport->listen(
        space, port, [this](const Request& request) { return on_request(request); });
    if (outcome == Errno::ok) continue;
    while (card != cards_.begin()) (--card)->transport->stop_listening(space, port);
    return outcome;
  }
  return Errno::ok;
}

cm::Admission Registry::on_request(const Request& request) {
  Id* const listener = ports_.listener(request.terms.space, request.terms.source.value());
  if (listener == nullptr) return cm::Admission::refuse;
  const QpType wanted = listener->terms.qp_type;
  if (wanted != QpType::any && wanted != request.terms.qp_type) return cm::Admission::refuse;
  if (listener->backlog == 0) return cm::Admission::ignore;

  --listener->backlog;
  Id& id = create(*listener->queue, 0, request.terms);
  id.state = Id::State::connecting;
  id.endpoint = request.take(id.terms, reporter(id));
  listener->queue->push({.event = request.event, .id = listener->number, .request = id.number});
  return cm::Admission::take;
}

}  // namespace hcasim::hosting::ucma
