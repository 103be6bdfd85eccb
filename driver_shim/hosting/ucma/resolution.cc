// From addresses to cards.

#include <algorithm>

#include "driver_shim/hosting/ucma/registry.h"

namespace hcasim::hosting::ucma {
namespace {

// These stand for ARP and for a question to the subnet administrator. Programs lean on them: a
// client of perftest starts to connect as its server starts to listen.
constexpr Time address_resolution_time = std::chrono::milliseconds{1};
constexpr Time route_resolution_time = std::chrono::microseconds{100};

// That margin is too small on a busy machine. So a route to a port whose listener has gone waits
// for the next one, but for less time than programs allow.
constexpr Time listener_wait = std::chrono::milliseconds{400};

// A card's address, in the family of `like`.
cm::Ip in_family_of(const cm::Ip& like, std::uint32_t address) {
  cm::Ip ip = cm::Ip::v4(address == INADDR_LOOPBACK && like.version == 6 ? 1 : address);
  ip.version = like.version;
  if (like.version == 6 && address != INADDR_LOOPBACK) ip.bytes[10] = ip.bytes[11] = 0xff;
  return ip;
}

}  // namespace

const Registry::Card* Registry::card_at(const SocketAddress& address) const {
  const auto found = std::ranges::find_if(
      cards_, [&](const Card& card) { return card.address == address.ipv4(); });
  return found == cards_.end() ? nullptr : &*found;
}

Errno Registry::bind(Id& id, const SocketAddress& address) {
  if (id.state != Id::State::idle) return Errno::einval;
  const Card* const card = card_at(address);
  if (card == nullptr && !address.ip.is_any()) return Errno::eaddrnotavail;
  const Errno outcome = ports_.bind(id, address);
  if (outcome != Errno::ok) return outcome;
  if (card != nullptr) id.endpoint = card->transport->open(id.terms, reporter(id));
  id.state = Id::State::bound;
  return Errno::ok;
}

Errno Registry::resolve_address(Id& id, std::optional<SocketAddress> source,
                                SocketAddress destination) {
  if (id.state == Id::State::idle) {
    const Errno bound =
        bind(id, source.value_or(SocketAddress{{.version = destination.ip.version}}));
    if (bound != Errno::ok) return bound;
  }
  if (id.state != Id::State::bound || id.terms.source.value().ip.version != destination.ip.version)
    return Errno::einval;
  id.terms.destination = destination;
  id.state = Id::State::resolving_address;
  later(id, address_resolution_time, [this](Id& same) { finish_resolving(same); });
  return Errno::ok;
}

void Registry::finish_resolving(Id& id) {
  SocketAddress& source = id.terms.source.value();
  SocketAddress& destination = id.terms.destination.value();
  if (card_at(destination) == nullptr && !destination.ip.is_any() && !destination.is_multicast()) {
    id.state = Id::State::bound;
    return reporter(id)({EventType::address_error, -EHOSTUNREACH}, {});
  }
  if (!id.endpoint) {
    source.ip = in_family_of(source.ip, cards_.at(0).address);
    id.endpoint = cards_.at(0).transport->open(id.terms, reporter(id));
  }
  if (destination.ip.is_any()) destination.ip = source.ip;
  id.state = Id::State::address_resolved;
  reporter(id)({EventType::address_resolved}, {});
}

Errno Registry::resolve_route(Id& id) {
  if (id.state != Id::State::address_resolved) return Errno::einval;
  id.state = Id::State::resolving_route;
  later(id, route_resolution_time, [this](Id& same) { finish_routing(same, listener_wait); });
  return Errno::ok;
}

void Registry::finish_routing(Id& id, Time patience) {
  const cm::Port port = id.terms.destination.value().port;
  if (patience > Time{0} && vacated_.contains({id.terms.space, port})) {
    return later(id, address_resolution_time, [this, patience](Id& same) {
      finish_routing(same, patience - address_resolution_time);
    });
  }
  const bool found = id.endpoint->find_route();
  id.state = found ? Id::State::route_resolved : Id::State::address_resolved;
  reporter(id)(found ? Event{EventType::route_resolved} : Event{EventType::route_error, -EINVAL},
               {});
}

}  // namespace hcasim::hosting::ucma
