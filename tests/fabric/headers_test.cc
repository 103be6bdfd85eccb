#include "fabric/ib/headers.h"

#include <fmt/format.h>

#include <catch2/catch.hpp>

#include "sim/random.h"

namespace hcasim::fabric::ib {
namespace {

using namespace std::chrono_literals;

std::string hex(ConstBytes bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

// Every extension's field has a value of its own.
Headers sample(OpcodeInfo info) {
  Headers headers{.destination = Lid{2},
                  .source = Lid{1},
                  .transport = info.transport,
                  .operation = info.operation,
                  .position = info.position,
                  .dest_qp = 0x48,
                  .psn = 0xabcdef,
                  .qkey = 0x80010000,
                  .source_qp = 0x000001,
                  .xrc_srq = 0x123456,
                  .address = 0x1112131415161718,
                  .rkey = 0x21222324,
                  .dma_length = 0x31323334,
                  .swap_or_add = 0x4142434445464748,
                  .compare = 0x5152535455565758,
                  .syndrome = 0x61,
                  .msn = 0x626364,
                  .original = 0x7172737475767778};
  if (info.has_immdt()) headers.immediate = 0x81828384;
  if (info.has_ieth()) headers.invalidate_key = 0x91929394;
  return headers;
}

TEST_CASE("the LRH and BTH have their real bytes") {
  sim::BufferPool pool;
  Headers headers = sample({.extra = Extra::invalidate});
  headers.virtual_lane = 3;
  headers.service_level = 5;
  headers.solicited = true;
  headers.ack_request = true;
  CHECK(hex(encode(headers, pool.take(), 5).header_bytes()) ==
        "3052000200090001"
        "17f0ffff0000004880abcdef"
        "91929394");
}

TEST_CASE("a GRH has its real bytes") {
  Headers headers = sample({});
  headers.grh = {{0xfe80ULL << 48, 1}, {0xfe80ULL << 48, 2}, 0x12345, 0xab, 64};
  const Packet packet = encode(headers);
  CHECK(hex(packet.header_bytes().first(48)) ==
        "0003000200100001"
        "6ab1234500101b40"
        "fe800000000000000000000000000001"
        "fe800000000000000000000000000002");
  CHECK(decode(packet).value().grh == headers.grh);
}

TEST_CASE("each opcode has its own extension headers, in order") {
  using enum Transport;
  using enum Operation;
  using enum Position;
  const std::string reth = "11121314151617182122232431323334";
  const std::string atomic = "11121314151617182122232441424344454647485152535455565758";
  const auto [opcode, info, extensions] = GENERATE_COPY(table<int, OpcodeInfo, std::string>({
      {0x00, {rc, send, first}, ""},
      {0x03, {rc, send, last, Extra::immediate}, "81828384"},
      {0x06, {rc, write, first}, reth},
      {0x08, {rc, write, last}, ""},
      {0x0b, {rc, write, only, Extra::immediate}, reth + "81828384"},
      {0x0c, {rc, read_request}, reth},
      {0x0d, {rc, read_response, first}, "61626364"},
      {0x0e, {rc, read_response, middle}, ""},
      {0x11, {rc, ack}, "61626364"},
      {0x12, {rc, atomic_ack}, "616263647172737475767778"},
      {0x13, {rc, compare_swap}, atomic},
      {0x14, {rc, fetch_add}, atomic},
      {0x16, {rc, send, last, Extra::invalidate}, "91929394"},
      {0x2a, {uc, write}, reth},
      {0x65, {ud, send, only, Extra::immediate}, "800100000000000181828384"},
      {0xaa, {xrc, write}, "00123456" + reth},
      {0xb1, {xrc, ack}, "61626364"},
  }));
  const Packet packet = encode(sample(info));
  CHECK(packet.header[8] == opcode);
  CHECK(hex(packet.header_bytes().subspan(20)) == extensions);
}

TEST_CASE("every opcode survives decoding") {
  int known = 0;
  for (int opcode = 0; opcode < 256; ++opcode) {
    const auto info = describe(static_cast<std::uint8_t>(opcode));
    if (!info) continue;
    ++known;
    CHECK(opcode_for(*info) == opcode);
    const Packet packet = encode(sample(*info));
    CHECK(encode(decode(packet).value()).header == packet.header);
  }
  CHECK(known == 23 + 12 + 2 + 23);  // RC, UC, UD, XRC
  CHECK_FALSE(opcode_for({Transport::uc, Operation::read_request}));
}

TEST_CASE("immediate data waits for the last packet, and a PSN wraps") {
  const Packet packet = encode({.position = Position::first, .psn = 0x1000001, .immediate = 1});
  CHECK(decode(packet) == Headers{.position = Position::first, .psn = 1});
}

TEST_CASE("malformed packets do not decode") {
  sim::BufferPool pool;
  Packet packet = encode(sample({}), pool.take(), 5);
  REQUIRE(decode(packet));
  SECTION("link version") { packet.header[0] = 1; }
  SECTION("raw packet") { packet.header[1] = 0; }
  SECTION("packet length") { ++packet.header[5]; }
  SECTION("reserved opcode") { packet.header[8] = 0x15; }
  SECTION("missing extension") { packet.header[8] = 0x0a; }
  SECTION("pad count") { packet.header[9] ^= 0x10; }
  SECTION("transport version") { packet.header[9] |= 1; }
  SECTION("missing payload") { packet.payload = nullptr; }
  SECTION("payload on an ACK") { packet = encode({.operation = Operation::ack}, pool.take(), 4); }
  CHECK_FALSE(decode(packet));
}

TEST_CASE("a damaged packet is refused, or decodes to one of the same size") {
  sim::Random random{1, 0};
  int accepted = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    Headers headers =
        sample(describe(static_cast<std::uint8_t>(random.next())).value_or(OpcodeInfo{}));
    if (random.chance(0.5)) headers.grh.emplace();
    Packet packet = encode(headers);
    for (int damage = 0; damage < 3; ++damage) {
      packet.header[random.below(packet.header_size)] = static_cast<std::uint8_t>(random.next());
    }
    if (random.chance(0.1)) packet.header_size = static_cast<std::uint8_t>(random.next());
    if (const auto decoded = decode(packet)) {
      ++accepted;
      REQUIRE(encode(*decoded).header_size == packet.header_size);
    }
  }
  CHECK(accepted > 1000);
}

TEST_CASE("PSNs compare across the wrap") {
  CHECK(psn_add(0xffffff, 2) == 1);
  CHECK(psn_difference(1, 0xffffff) == 2);
  CHECK(psn_difference(0xffffff, 1) == -2);
  CHECK(psn_difference(0x7fffff, 0) == 0x7fffff);
  CHECK(psn_difference(0x800000, 0) == -0x800000);
}

TEST_CASE("syndromes and timers have their real values") {
  CHECK(ack_syndrome() == 0x1f);
  CHECK(rnr_syndrome(12) == 0x2c);
  CHECK(nak_syndrome(NakCode::remote_access_error) == 0x62);
  CHECK(ack_kind(0x2c) == AckKind::rnr_nak);
  CHECK(nak_code(0x61) == NakCode::invalid_request);
  CHECK(rnr_delay(0) == 655'360us);
  CHECK(rnr_delay(1) == 10us);
  CHECK(rnr_delay(rnr_timer(0x2c)) == 640us);
  CHECK(rnr_delay(31) == 491'520us);
  CHECK(ack_timeout(0) == never);
  CHECK(ack_timeout(14) == 67'108'864ns);
}

}  // namespace
}  // namespace hcasim::fabric::ib
