#include "fabric/ib/crc.h"

#include <boost/crc.hpp>

#include "fabric/ib/framing.h"
#include "fabric/ib/layouts.h"

namespace hcasim::fabric::ib {
namespace {

using Icrc = boost::crc_32_type;
using Vcrc = boost::crc_optimal<16, 0x100b, 0xffff, 0xffff, true, true>;

template <typename... Fields, typename Header>
Bytes set_to_ones(Header header, Bytes place) {
  (header.template set<Fields>(Fields::max), ...);
  return header.store(place);
}

// The ICRC holds from end to end, so it takes as ones whatever a switch or a router may change.
void mask_variant_fields(Bytes headers) {
  Lrh lrh = Lrh::from(headers);
  if (lrh.get<Lrh::next_header>() == NextHeader::grh) {
    lrh.bytes.fill(0xff);
    headers = lrh.store(headers);
    headers = set_to_ones<Grh::traffic_class, Grh::flow_label, Grh::hop_limit>(Grh::from(headers),
                                                                               headers);
  } else {
    headers = set_to_ones<Lrh::virtual_lane>(lrh, headers);
  }
  set_to_ones<Bth::variant>(Bth::from(headers), headers);
}

// Unlike every other field, a CRC goes least significant byte first.
void append_crc(std::vector<std::uint8_t>& bytes, std::uint32_t crc, std::uint32_t size) {
  for (std::uint32_t index = 0; index < size; ++index) {
    bytes.push_back(static_cast<std::uint8_t>(crc >> 8 * index));
  }
}

}  // namespace

std::vector<std::uint8_t> wire_bytes(const Packet& packet) {
  std::vector<std::uint8_t> bytes;
  bytes.reserve(packet_size(packet) + vcrc_size);
  for (const ConstBytes part : {packet.header_bytes(), packet.payload_bytes()}) {
    bytes.insert(bytes.end(), part.begin(), part.end());
  }
  bytes.resize(bytes.size() + pad_for(packet.payload_size));

  auto masked = packet.header;
  mask_variant_fields(masked);
  Icrc icrc;
  icrc.process_bytes(masked.data(), packet.header_size);
  icrc.process_block(bytes.data() + packet.header_size, bytes.data() + bytes.size());
  append_crc(bytes, icrc.checksum(), icrc_size);

  Vcrc vcrc;
  vcrc.process_bytes(bytes.data(), bytes.size());
  append_crc(bytes, vcrc.checksum(), vcrc_size);
  return bytes;
}

}  // namespace hcasim::fabric::ib
