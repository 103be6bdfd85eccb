#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/erase.hpp>
#include <catch2/catch.hpp>
#include <string>

#include "fabric/framing.h"
#include "fabric/iwarp/checksums.h"
#include "fabric/iwarp/fpdu.h"
#include "fabric/iwarp/segment.h"
#include "fabric/iwarp/start_frame.h"

namespace hcasim::fabric::iwarp {
namespace {

constexpr Segment some_segment{.source = Lid{1},
                               .destination = Lid{0x102},
                               .source_port = 0xc000,
                               .destination_port = 7471,
                               .sequence = 0x1122'3344,
                               .acknowledgement = 0x5566'7788,
                               .window = 256 * KiB,
                               .push = true};

Packet addressed(Packet packet, const Segment& segment = some_segment) {
  address(packet, segment);
  return packet;
}

std::string hex_of(ConstBytes bytes) {
  std::string text;
  boost::algorithm::hex_lower(bytes.begin(), bytes.end(), std::back_inserter(text));
  return text;
}

std::string joined(const std::string& text) { return boost::erase_all_copy(text, " "); }

std::string stream_of(const Packet& packet) {
  return hex_of(ConstBytes{wire_bytes(addressed(packet))}.subspan(stream_offset));
}

std::string without_crc(const Packet& packet) {
  const std::string text = stream_of(packet);
  return text.substr(0, text.size() - 8);
}

TEST_CASE("a TCP segment has its known bytes, and is padded to the shortest frame") {
  const Packet ack = addressed({});
  CHECK(hex_of(wire_bytes(ack)) == joined("020000000102 020000000001 0800"
                                          "4500 0028 0000 4000 4006 25ce 0a000001 0a000102"
                                          "c000 1d2f 11223344 55667788 5018 0800 a445 0000"
                                          "000000000000"));
  CHECK(framing::wire_size(ack) == 84);
  CHECK(framing::destination_of(ack) == Lid{0x102});
  CHECK(decode_segment(ack) == some_segment);
}

TEST_CASE("a SYN offers a segment size and a window scale, and its own window is not scaled") {
  const Packet syn = addressed({}, {.window = 256 * KiB, .syn = true});
  CHECK(hex_of(syn.header_bytes().subspan(tcp_offset + 12)) ==
        joined("7002 ffff 0000 0000 020405b4 01 030307"));
  CHECK(decode_segment(syn) == Segment{.window = 0xffff, .syn = true});
}

TEST_CASE("MPA's request and reply have their known bytes") {
  sim::BufferPool pool;
  const StartFrame request{StartFrame::Kind::request, 63, 127, {0xab}};
  const StartFrame rejection{StartFrame::Kind::rejection};
  CHECK(stream_of(encode(request, pool)) ==
        joined("4d504120494420526571204672616d65 50 02 0005 803f 407f ab"));
  CHECK(stream_of(encode(rejection, pool)) ==
        joined("4d504120494420526570204672616d65 70 02 0004 8000 4000"));
  CHECK(decode_start_frame(encode(request, pool)) == request);
  CHECK(decode_start_frame(encode(rejection, pool)) == rejection);

  const Packet damaged = encode(request, pool);
  damaged.payload->bytes()[GENERATE(0, 17, 19)] ^= 1;
  CHECK_FALSE(decode_start_frame(damaged));
}

TEST_CASE("an empty Read Response has its known CRC") {
  CHECK(stream_of(encode({.message = Message::read_response, .stag = 0xabcd})) ==
        joined("000e c1 42 0000abcd 0000000000000000 1e0faa55"));
}

TEST_CASE("untagged FPDUs have their known bytes") {
  sim::BufferPool pool;
  const sim::BufferRef payload = pool.take();
  std::ranges::fill(payload->bytes(), 0xee);
  const Fpdu send{
      .message = send_message(true, true), .last = false, .stag = 0xbeef, .offset = 5, .msn = 2};
  CHECK(without_crc(encode(send, payload, 1)) ==
        joined("0013 01 46 0000beef 00000000 00000002 00000005 ee 000000"));
  CHECK(std::get<Fpdu>(decode_fpdu(encode(send, payload, 1))) == send);

  const Fpdu read{.message = Message::read_request, .msn = 1, .read = {0xa, 0xb, 0xc, 0xd, 0xe}};
  const std::string read_bytes =
      "002e 41 41 00000000 00000001 00000001 00000000"
      "0000000a 000000000000000b 0000000c 0000000d 000000000000000e";
  const Packet request = encode(read);
  CHECK(without_crc(request) == joined(read_bytes));
  CHECK(std::get<Fpdu>(decode_fpdu(request)) == read);

  CHECK(without_crc(encode_terminate(Cause::access_rights, &request, pool)) ==
        joined("0046 41 47 00000000 00000002 00000001 00000000 0102 e000" + read_bytes));
  CHECK(without_crc(encode_terminate(Cause::unspecified, nullptr, pool)) ==
        joined("0016 41 47 00000000 00000002 00000001 00000000 02ff 0000"));
}

TEST_CASE("a malformed FPDU gives the cause for its Terminate") {
  const auto cause_with = [](std::size_t index, std::uint8_t byte) {
    Packet packet = encode(Fpdu{});
    packet.header.at(stream_offset + index) = byte;
    return raw(std::get<Cause>(decode_fpdu(packet)));
  };
  CHECK(cause_with(1, 0x13) == 0x2003);
  CHECK(cause_with(2, 0x42) == 0x1206);
  CHECK(cause_with(2, 0xc1) == 0x0206);
  CHECK(cause_with(3, 0x83) == 0x0205);
  CHECK(cause_with(3, 0x48) == 0x0206);
  CHECK(cause_with(11, 1) == 0x1201);
}

TEST_CASE("the largest FPDUs fill an Ethernet frame") {
  sim::BufferPool pool;
  const Message message = GENERATE(Message::send, Message::write);
  const Packet packet = addressed(encode({.message = message}, pool.take(), max_payload(message)));
  CHECK(frame_size(packet) == 1518);
  CHECK(framing::wire_size(packet) == 1538);
}

TEST_CASE("faults know the kinds of iWARP frames") {
  const auto kind = [](Message message, bool last = true) {
    return framing::kind_of(addressed(encode({.message = message, .last = last})));
  };
  CHECK(framing::kind_of(addressed({})) == PacketKind::ack);
  CHECK_FALSE(framing::kind_of(addressed({}, {.fin = true})));
  CHECK(kind(Message::terminate) == PacketKind::nak);
  CHECK(kind(Message::solicited_send_with_inv) == PacketKind::send_with_inv);
  CHECK(kind(Message::send_with_inv, false) == PacketKind::send);
  CHECK(kind(Message::write) == PacketKind::write);
  CHECK(kind(Message::read_request) == PacketKind::read_request);
  CHECK(kind(Message::read_response) == PacketKind::read_response);
}

}  // namespace
}  // namespace hcasim::fabric::iwarp
