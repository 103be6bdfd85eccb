#include "fabric/iwarp/checksums.h"

#include <algorithm>
#include <boost/crc.hpp>
#include <boost/endian/conversion.hpp>

#include "fabric/iwarp/framing.h"

namespace hcasim::fabric::iwarp {
namespace {

using Crc32c = boost::crc_optimal<32, 0x1edc'6f41, 0xffff'ffff, 0xffff'ffff, true, true>;

// Unlike every other field, the CRC goes least significant byte first.
void fill_in_crc(Bytes fpdu) {
  Crc32c crc;
  crc.process_bytes(fpdu.data(), fpdu.size() - mpa_crc_size);
  boost::endian::store_little_u32(fpdu.last(mpa_crc_size).data(), crc.checksum());
}

// The ones' complement of the ones' complement sum of 16-bit words.
std::uint16_t internet_checksum(ConstBytes bytes, std::size_t sum = 0) {
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    sum += index % 2 == 0 ? bytes[index] << 8 : bytes[index];
  }
  while (sum > 0xffff) sum = (sum & 0xffff) + (sum >> 16);
  return static_cast<std::uint16_t>(~sum);
}

void fill_in_checksums(Bytes datagram) {
  Ipv4 ip = Ipv4::from(datagram);
  ip.set<Ipv4::checksum>(internet_checksum(ip.bytes));
  const Bytes segment = ip.store(datagram);

  const std::size_t pseudo_header = segment.size() + ip.get<Ipv4::protocol>() +
                                    ip.get<Ipv4::source_network>() + raw(ip.get<Ipv4::source>()) +
                                    ip.get<Ipv4::destination_network>() +
                                    raw(ip.get<Ipv4::destination>());
  Tcp tcp = Tcp::from(segment);
  tcp.set<Tcp::checksum>(internet_checksum(segment, pseudo_header));
  tcp.store(segment);
}

}  // namespace

std::vector<std::uint8_t> wire_bytes(const Packet& packet, bool damaged) {
  std::vector<std::uint8_t> frame(frame_size(packet) - fcs_size);
  std::ranges::copy(packet.payload_bytes(),
                    std::ranges::copy(packet.header_bytes(), frame.begin()).out);
  const Bytes datagram = Bytes{frame}.subspan(Ethernet::size, datagram_size(packet));
  if (holds_fpdu(packet)) fill_in_crc(datagram.last(stream_size(packet)));
  fill_in_checksums(datagram);

  // One wrong bit, where it leaves the frame readable.
  if (damaged)
    (holds_fpdu(packet) ? datagram.back() : frame[tcp_offset + Tcp::checksum::offset]) ^= 1;
  return frame;
}

}  // namespace hcasim::fabric::iwarp
