#pragma once

#include <netinet/in.h>

#include <optional>

#include "driver_shim/cm/address.h"

namespace hcasim::hosting::ucma {

struct SocketAddress {
  cm::Ip ip;
  cm::Port port = 0;

  bool is_multicast() const;
  // 127.0.0.1 for ::1, and a.b.c.d for ::ffff:a.b.c.d. Nothing for any other IPv6 address.
  std::optional<std::uint32_t> ipv4() const;
};

// The commands hold either family in the room of the larger. Nothing for any other family.
std::optional<SocketAddress> load_address(const sockaddr_in6& stored);
sockaddr_in6 store_address(const SocketAddress& address);

}  // namespace hcasim::hosting::ucma
