#include "driver_shim/cm/ib/mad.h"

#include <algorithm>

namespace hcasim::cm {
namespace {

constexpr std::uint8_t mad_version = 1;
constexpr std::uint8_t cm_class = 7;
constexpr std::uint8_t cm_version = 2;
constexpr std::uint8_t send_method = 3;

struct IpHeader : sim::Layout<IpHeader, 36> {
  static constexpr std::size_t source_ip = 4;
  static constexpr std::size_t destination_ip = 20;
  using ip_version = Byte<std::uint8_t, 1, 7, 4>;
  using source_port = Half<Port, 2>;

  Ip ip_at(std::size_t offset) const {
    Ip ip{.version = get<ip_version>()};
    std::copy_n(&bytes.at(offset), ip.bytes.size(), ip.bytes.begin());
    return ip;
  }
};

}  // namespace

Mad Mad::with(Attribute kind, ConstBytes body) {
  Mad mad;
  std::ranges::copy(body, mad.bytes.begin() + header_bytes);
  mad.set<base_version>(mad_version);
  mad.set<management_class>(cm_class);
  mad.set<class_version>(cm_version);
  mad.set<method>(send_method);
  mad.set<attribute>(kind);
  return mad;
}

bool Mad::is_cm_message() const {
  return get<base_version>() == mad_version && get<management_class>() == cm_class &&
         get<class_version>() == cm_version && get<method>() == send_method;
}

void Mad::set_private_data(std::size_t room, const PrivateData& data) {
  std::ranges::copy(data, Bytes{bytes}.last(room).begin());
}

PrivateData Mad::private_data(std::size_t room) const {
  const ConstBytes data = ConstBytes{bytes}.last(room);
  return {data.begin(), data.end()};
}

void Mad::set_ip_header(std::size_t room, const Connection& connection) {
  IpHeader header;
  header.set<IpHeader::ip_version>(connection.peer_address.ip.version);
  header.set<IpHeader::source_port>(connection.local_address.port);
  std::ranges::copy(connection.local_address.ip.bytes, &header.bytes[IpHeader::source_ip]);
  std::ranges::copy(connection.peer_address.ip.bytes, &header.bytes[IpHeader::destination_ip]);
  header.store(Bytes{bytes}.last(room + IpHeader::size));
}

void Mad::read_ip_header(std::size_t room, Connection& connection) const {
  const auto header = IpHeader::from(ConstBytes{bytes}.last(room + IpHeader::size));
  connection.local_address.ip = header.ip_at(IpHeader::destination_ip);
  connection.peer_address.ip = header.ip_at(IpHeader::source_ip);
  connection.peer_address.port = header.get<IpHeader::source_port>();
  connection.peer_address.space = connection.local_address.space;
}

std::uint64_t service_id(const Address& address) {
  return std::uint64_t{raw(address.space)} << 16 | address.port;
}

bool read_service_id(std::uint64_t id, Address& address) {
  address.port = static_cast<Port>(id);
  address.space = static_cast<PortSpace>(id >> 16);
  return service_id(address) == id;
}

}  // namespace hcasim::cm
