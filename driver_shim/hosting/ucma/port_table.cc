#include "driver_shim/hosting/ucma/port_table.h"

#include <algorithm>

namespace hcasim::hosting::ucma {
namespace {

// Linux's default ip_local_port_range.
constexpr std::uint32_t first_local_port = 32768;
constexpr std::uint32_t local_ports = 28232;

bool keeps_to_family(const Id& id, const cm::Ip& ip) {
  return ip.version == 4 || id.own_family_only;
}

bool is_listening(const Id* id) { return id->state == Id::State::listening; }

}  // namespace

Errno PortTable::bind(Id& id, SocketAddress address) {
  if (address.port == 0) {
    const std::optional<cm::Port> port = free_port(id.terms.space);
    if (!port) return Errno::eaddrnotavail;
    address.port = *port;
  }
  const Errno outcome = check(id, address, id.reuses_address);
  if (outcome != Errno::ok) return outcome;
  id.terms.source = address;
  owners_[{id.terms.space, address.port}].push_back(&id);
  return Errno::ok;
}

void PortTable::unbind(const Id& id) {
  if (!id.terms.source) return;
  const auto found = owners_.find({id.terms.space, id.terms.source->port});
  if (found == owners_.end()) return;
  std::erase(found->second, &id);
  if (found->second.empty()) owners_.erase(found);
}

Errno PortTable::check_sole_owner(const Id& id) const {
  return check(id, id.terms.source.value(), false);
}

bool PortTable::is_listened_on(cm::PortSpace space, cm::Port port) const {
  return std::ranges::any_of(owners({space, port}), is_listening);
}

Id* PortTable::listener(cm::PortSpace space, const SocketAddress& address) const {
  for (Id* const id : owners({space, address.port})) {
    const cm::Ip& ip = id->terms.source.value().ip;
    const bool family_fits = ip.version == address.ip.version || !keeps_to_family(*id, ip);
    if (is_listening(id) && (ip.is_any() ? family_fits : ip == address.ip)) return id;
  }
  return nullptr;
}

const std::vector<Id*>& PortTable::owners(Key key) const {
  static const std::vector<Id*> nobody;
  const auto found = owners_.find(key);
  return found == owners_.end() ? nobody : found->second;
}

Errno PortTable::check(const Id& id, const SocketAddress& address, bool may_reuse) const {
  for (const Id* const other : owners({id.terms.space, address.port})) {
    const cm::Ip& theirs = other->terms.source.value().ip;
    if (other == &id || (may_reuse && other->reuses_address && !is_listening(other))) continue;
    if (theirs.version != address.ip.version && keeps_to_family(id, address.ip) &&
        keeps_to_family(*other, theirs))
      continue;
    if (theirs.is_any() || address.ip.is_any()) return Errno::eaddrnotavail;
    if (theirs == address.ip) return Errno::eaddrinuse;
  }
  return Errno::ok;
}

std::optional<cm::Port> PortTable::free_port(cm::PortSpace space) {
  for (std::uint32_t tries = 0; tries < local_ports; ++tries) {
    const auto port = static_cast<cm::Port>(first_local_port + ports_tried_++ % local_ports);
    if (!owners_.contains({space, port})) return port;
  }
  return std::nullopt;
}

}  // namespace hcasim::hosting::ucma
