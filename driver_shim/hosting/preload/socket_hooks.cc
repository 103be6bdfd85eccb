// Keeps the host's own RDMA stack out of sight, and servers on loopback if that is asked for.

#include <linux/netlink.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cstring>

#include "driver_shim/hosting/preload/connection.h"
#include "driver_shim/hosting/preload/interpose.h"
#include "driver_shim/hosting/preload/run.h"
#include "driver_shim/hosting/preload/spin_probe.h"
#include "driver_shim/hosting/preload/system.h"

namespace hcasim::hosting::preload {
namespace {

template <typename Address>
std::optional<Address> address_as(sa_family_t family, const sockaddr* address, socklen_t size) {
  Address copy{};
  if (size < sizeof copy ||
      !copy_from_program(std::as_writable_bytes(std::span{&copy, 1}), address) ||
      address->sa_family != family) {
    return std::nullopt;
  }
  return copy;
}

template <typename Address>
int bind_to(int socket, const Address& address) {
  return HCASIM_NEXT(bind)(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

// A socket for both families can have only one address, and clients mostly use 127.0.0.1.
in6_addr loopback_for(int socket) {
  int is_v6_only = 0;
  socklen_t size = sizeof is_v6_only;
  getsockopt(socket, IPPROTO_IPV6, IPV6_V6ONLY, &is_v6_only, &size);
  if (is_v6_only != 0) return in6addr_loopback;
  in6_addr mapped{};
  mapped.s6_addr32[2] = htonl(0xffff);
  mapped.s6_addr32[3] = htonl(INADDR_LOOPBACK);
  return mapped;
}

}  // namespace

// libibverbs turns to sysfs only if netlink fails.
extern "C" int socket_hook(int domain, int type, int protocol) {
  if (domain == AF_NETLINK && protocol == NETLINK_RDMA && is_hosted()) {
    return fail_with(EPROTONOSUPPORT);
  }
  return HCASIM_NEXT(socket)(domain, type, protocol);
}
HCASIM_INTERPOSE(socket, socket_hook);

extern "C" int connect_hook(int socket, const sockaddr* address, socklen_t size) {
  const auto local = address_as<sockaddr_un>(AF_UNIX, address, size);
  if (local && is_hosted()) {
    const std::string_view path{local->sun_path, strnlen(local->sun_path, sizeof local->sun_path)};
    if (path.ends_with("/ibacm-unix.sock")) return fail_with(ECONNREFUSED);
  }
  stop_quick_spin_timer();
  return HCASIM_NEXT(connect)(socket, address, size);
}
HCASIM_INTERPOSE(connect, connect_hook);

// `hcasim exec --server` starts the program once the server listens.
extern "C" int listen_hook(int socket, int backlog) {
  const int result = HCASIM_NEXT(listen)(socket, backlog);
  if (result == 0 && is_hosted()) call({.operation = protocol::Operation::listen});
  return result;
}
HCASIM_INTERPOSE(listen, listen_hook);

extern "C" int bind_hook(int socket, const sockaddr* address, socklen_t size) {
  if (!binds_to_loopback()) return HCASIM_NEXT(bind)(socket, address, size);
  auto v4 = address_as<sockaddr_in>(AF_INET, address, size);
  if (v4 && v4->sin_addr.s_addr == htonl(INADDR_ANY)) {
    v4->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return bind_to(socket, *v4);
  }
  auto v6 = address_as<sockaddr_in6>(AF_INET6, address, size);
  if (v6 && std::memcmp(&v6->sin6_addr, &in6addr_any, sizeof in6addr_any) == 0) {
    v6->sin6_addr = loopback_for(socket);
    return bind_to(socket, *v6);
  }
  return HCASIM_NEXT(bind)(socket, address, size);
}
HCASIM_INTERPOSE(bind, bind_hook);

}  // namespace hcasim::hosting::preload
