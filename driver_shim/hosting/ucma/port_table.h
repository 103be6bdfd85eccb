#pragma once

#include <map>
#include <utility>
#include <vector>

#include "driver_shim/hosting/ucma/id.h"

namespace hcasim::hosting::ucma {

// Which IDs are bound to which ports, on all the cards.
class PortTable {
 public:
  // Gives the ID its source address, with a free port in place of port 0.
  Errno bind(Id& id, SocketAddress address);
  void unbind(const Id& id);

  // A listener shares its address with nobody, whatever they asked for.
  Errno check_sole_owner(const Id& id) const;
  bool is_listened_on(cm::PortSpace space, cm::Port port) const;
  // Null if nobody listens at that address.
  Id* listener(cm::PortSpace space, const SocketAddress& address) const;

 private:
  using Key = std::pair<cm::PortSpace, cm::Port>;

  const std::vector<Id*>& owners(Key key) const;
  Errno check(const Id& id, const SocketAddress& address, bool may_reuse) const;
  std::optional<cm::Port> free_port(cm::PortSpace space);

  std::map<Key, std::vector<Id*>> owners_;
  std::uint32_t ports_tried_ = 0;
};

}  // namespace hcasim::hosting::ucma
