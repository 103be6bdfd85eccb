#include "driver_shim/hosting/ucma/socket_address.h"

#include "driver_shim/hosting/plain_bytes.h"

namespace hcasim::hosting::ucma {

bool SocketAddress::is_multicast() const {
  return ip.version == 4 ? ip.low_word() >> 28 == 0xe : ip.bytes[0] == 0xff;
}

std::optional<std::uint32_t> SocketAddress::ipv4() const {
  const ConstBytes bytes = ip.bytes;
  const bool is_mapped = is_zero(bytes.first(10)) && bytes[10] == 0xff && bytes[11] == 0xff;
  if (ip.version == 4 || is_mapped) return ip.low_word();
  if (is_zero(bytes.first(12)) && ip.low_word() == 1) return INADDR_LOOPBACK;
  return std::nullopt;
}

std::optional<SocketAddress> load_address(const sockaddr_in6& stored) {
  if (stored.sin6_family == AF_INET) {
    const auto v4 = from_bytes<sockaddr_in>(bytes_of(stored));
    return SocketAddress{cm::Ip::v4(ntohl(v4.sin_addr.s_addr)), ntohs(v4.sin_port)};
  }
  if (stored.sin6_family != AF_INET6) return std::nullopt;
  SocketAddress address{{.version = 6}, ntohs(stored.sin6_port)};
  std::ranges::copy(bytes_of(stored.sin6_addr), address.ip.bytes.begin());
  return address;
}

sockaddr_in6 store_address(const SocketAddress& address) {
  if (address.ip.version != 4) {
    return {.sin6_family = AF_INET6,
            .sin6_port = htons(address.port),
            .sin6_addr = from_bytes<in6_addr>(address.ip.bytes)};
  }
  const sockaddr_in v4{AF_INET, htons(address.port), {htonl(address.ip.low_word())}};
  return from_bytes<sockaddr_in6>(bytes_of(v4));
}

}  // namespace hcasim::hosting::ucma
