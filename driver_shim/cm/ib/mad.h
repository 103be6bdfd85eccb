#pragma once

#include <cstdint>

#include "driver_shim/cm/connection.h"
#include "sim/layout.h"

// What the CM's messages have in common.
namespace hcasim::cm {

enum class Attribute : std::uint16_t {
  req = 0x10,
  rej = 0x12,
  rep = 0x13,
  rtu = 0x14,
  dreq = 0x15,
  drep = 0x16,
  sidr_req = 0x17,
  sidr_rep = 0x18,
};

// A management datagram. Every message about a connection begins with its sender's communication
// ID, and all but a REQ go on with the receiver's.
struct Mad : sim::Layout<Mad, 256> {
  static constexpr std::size_t header_bytes = 24;
  using base_version = Byte<std::uint8_t, 0>;
  using management_class = Byte<std::uint8_t, 1>;
  using class_version = Byte<std::uint8_t, 2>;
  using method = Byte<std::uint8_t, 3>;
  using transaction = Quad<std::uint64_t, 8>;
  using attribute = Half<Attribute, 16>;
  using sender_id = Bits<std::uint32_t, header_bytes>;
  using receiver_id = Bits<std::uint32_t, header_bytes + 4>;

  // The transaction ID is left for the sender to set.
  static Mad with(Attribute kind, ConstBytes body);
  bool is_cm_message() const;

  template <typename Body>
  Body body() const {
    return Body::from(ConstBytes{bytes}.subspan(header_bytes));
  }

  // Private data ends each message, so its room says where it starts.
  void set_private_data(std::size_t room, const PrivateData& data);
  PrivateData private_data(std::size_t room) const;

  // The annex on RDMA IP CM puts both ends' addresses just before a request's private data.
  void set_ip_header(std::size_t room, const Connection& connection);
  void read_ip_header(std::size_t room, Connection& connection) const;
};

// The offsets in a body count from the end of the MAD's header, as the specification's do.
inline constexpr std::size_t body_bytes = Mad::size - Mad::header_bytes;

std::uint64_t service_id(const Address& address);
// Sets the port and its space. False if the ID is none of the IP CM's.
bool read_service_id(std::uint64_t id, Address& address);

}  // namespace hcasim::cm
