#include "fabric/iwarp/segment.h"

#include <algorithm>

#include "fabric/iwarp/framing.h"

namespace hcasim::fabric::iwarp {
namespace {

Ethernet ethernet_header(const Segment& segment) {
  Ethernet header;
  header.set<Ethernet::destination_prefix>(Ethernet::local_prefix);
  header.set<Ethernet::destination>(segment.destination);
  header.set<Ethernet::source_prefix>(Ethernet::local_prefix);
  header.set<Ethernet::source>(segment.source);
  header.set<Ethernet::type>(Ethernet::ipv4);
  return header;
}

Ipv4 ip_header(const Segment& segment, std::uint32_t total_length) {
  Ipv4 header;
  header.set<Ipv4::version>(4);
  header.set<Ipv4::header_words>(Ipv4::size / 4);
  header.set<Ipv4::total_length>(total_length);
  header.set<Ipv4::dont_fragment>(true);
  header.set<Ipv4::time_to_live>(64);
  header.set<Ipv4::protocol>(Ipv4::tcp);
  header.set<Ipv4::source_network>(Ipv4::network);
  header.set<Ipv4::source>(segment.source);
  header.set<Ipv4::destination_network>(Ipv4::network);
  header.set<Ipv4::destination>(segment.destination);
  return header;
}

// The window in a SYN is never scaled.
std::uint32_t shift_for(bool syn) { return syn ? 0 : window_shift; }

Tcp tcp_header(const Segment& segment) {
  Tcp header;
  header.set<Tcp::source_port>(segment.source_port);
  header.set<Tcp::destination_port>(segment.destination_port);
  header.set<Tcp::sequence>(segment.sequence);
  header.set<Tcp::acknowledgement>(segment.acknowledgement.value_or(0));
  header.set<Tcp::header_words>((Tcp::size + (segment.syn ? SynOptions::size : 0)) / 4);
  header.set<Tcp::ack>(segment.acknowledgement.has_value());
  header.set<Tcp::push>(segment.push);
  header.set<Tcp::reset>(segment.reset);
  header.set<Tcp::syn>(segment.syn);
  header.set<Tcp::fin>(segment.fin);
  header.set<Tcp::window>(
      std::min<std::uint32_t>(segment.window >> shift_for(segment.syn), Tcp::window::max));
  return header;
}

SynOptions syn_options() {
  SynOptions options;
  options.set<SynOptions::mss_kind>(SynOptions::mss_follows);
  options.set<SynOptions::mss>(max_segment_size);
  options.set<SynOptions::scale_kind>(SynOptions::scale_follows);
  options.set<SynOptions::scale>(window_shift);
  return options;
}

}  // namespace

void address(Packet& packet, const Segment& segment) {
  packet.protocol = Protocol::iwarp;
  if (!holds_fpdu(packet)) {
    packet.header_size = stream_offset + (segment.syn ? SynOptions::size : 0);
  }
  Bytes rest = ethernet_header(segment).store(packet.header);
  rest = ip_header(segment, datagram_size(packet)).store(rest);
  rest = tcp_header(segment).store(rest);
  if (segment.syn) syn_options().store(rest);
}

std::optional<Segment> decode_segment(const Packet& packet) {
  if (packet.protocol != Protocol::iwarp || packet.header_size < stream_offset) return std::nullopt;
  const ConstBytes bytes = packet.header_bytes();
  const Ipv4 ip = Ipv4::from(bytes.subspan(Ethernet::size));
  if (Ethernet::from(bytes).get<Ethernet::type>() != Ethernet::ipv4) return std::nullopt;
  if (ip.get<Ipv4::protocol>() != Ipv4::tcp) return std::nullopt;

  const Tcp tcp = Tcp::from(bytes.subspan(tcp_offset));
  Segment segment{.source = ip.get<Ipv4::source>(),
                  .destination = ip.get<Ipv4::destination>(),
                  .source_port = tcp.get<Tcp::source_port>(),
                  .destination_port = tcp.get<Tcp::destination_port>(),
                  .sequence = tcp.get<Tcp::sequence>(),
                  .window = tcp.get<Tcp::window>() << shift_for(tcp.get<Tcp::syn>()),
                  .syn = tcp.get<Tcp::syn>(),
                  .fin = tcp.get<Tcp::fin>(),
                  .reset = tcp.get<Tcp::reset>(),
                  .push = tcp.get<Tcp::push>()};
  if (tcp.get<Tcp::ack>()) segment.acknowledgement = tcp.get<Tcp::acknowledgement>();
  return segment;
}

}  // namespace hcasim::fabric::iwarp
