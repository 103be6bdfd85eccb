#include <catch2/catch.hpp>
#include <variant>

#include "models/mlx4/formats.h"
#include "tests/models/mlx4/words.h"

namespace hcasim::mlx4::test {
namespace {

using hca::Access;
using hca::Key;
using hca::Opcode;
using hca::SlotState;

struct SendQueue {
  SlotState decode(Words words, std::uint32_t counter = 0, std::size_t fetched = 256) {
    words.resize(fetched / 4);
    wqe = {};
    const Formats formats{icm, memory_extensions};
    return formats.decode_send(qp, {counter}, bytes_of(words), buffers, wqe);
  }

  Words inline_words() const { return words_of(wqe.inline_data->bytes().first(wqe.inline_length)); }

  Icm icm;
  bool memory_extensions = true;
  hca::QpContext qp{.send_ring = {.entries = 16, .stride = 256}};
  sim::BufferPool buffers;
  hca::SendWqe wqe;
};

bool is(const hca::Sge& sge, std::uint64_t address, std::uint32_t length, std::uint32_t key) {
  return sge.address == address && sge.length == length && sge.key == Key{key};
}

TEST_CASE_METHOD(SendQueue, "a send with invalidate carries its key, flags and gather list") {
  REQUIRE(decode({0x00000001, 0x00000043, 0x0000000e, 0x00012345,  //
                  0x00000040, 0x00010000, 0x00007f00, 0x00001000,  //
                  0x00001000, 0x00010100, 0x00007f00, 0x00002000}) == SlotState::ready);
  CHECK(wqe.opcode == Opcode::send_with_inv);
  CHECK(wqe.invalidate == Key{0x00012345});
  CHECK((wqe.fence && wqe.signaled && wqe.solicited));
  CHECK_FALSE(wqe.strongly_ordered);
  REQUIRE(wqe.sges.size() == 2);
  CHECK(is(wqe.sges[0], 0x7f00'00001000, 0x40, 0x00010000));
  CHECK(is(wqe.sges[1], 0x7f00'00002000, 0x1000, 0x00010100));
}

TEST_CASE_METHOD(SendQueue, "the owner bit of a send WQE flips on each lap") {
  CHECK(decode({0x0000000a, 1}, 15) == SlotState::ready);
  CHECK(decode({0x8000000a, 1}, 15) == SlotState::empty);
  CHECK(decode({0x0000000a, 1}, 16) == SlotState::empty);
  CHECK(decode({0x8000000a, 1}, 16) == SlotState::ready);
  CHECK(decode({0x0000000a, 1}, 32) == SlotState::ready);
}

TEST_CASE_METHOD(SendQueue, "what BlueFlame leaves in a slot does not change the WQE") {
  REQUIRE(decode({0x0012340a, 0x00004801, 0, 0}) == SlotState::ready);
  CHECK(wqe.opcode == Opcode::send);
  CHECK_FALSE((wqe.fence || wqe.signaled || wqe.solicited));
}

TEST_CASE_METHOD(SendQueue, "writes, reads and atomics have a remote address") {
  SECTION("a write with immediate data") {
    REQUIRE(decode({0x00000009, 2, 0, 0xcafef00d, 0x11223344, 0x55667788, 0x00020001, 0}) ==
            SlotState::ready);
    CHECK(wqe.opcode == Opcode::rdma_write_with_imm);
    CHECK(wqe.immediate == 0xcafef00d);
  }
  SECTION("a read") {
    REQUIRE(decode({0x00000010, 3, 0, 0, 0x11223344, 0x55667788, 0x00020001, 0,  //
                    8, 0x00010000, 0, 0x5000}) == SlotState::ready);
    CHECK(wqe.opcode == Opcode::rdma_read);
    CHECK(is(wqe.sges.at(0), 0x5000, 8, 0x00010000));
  }
  SECTION("a compare and swap") {
    REQUIRE(decode({0x00000011, 4, 0, 0, 0x11223344, 0x55667788, 0x00020001, 0,  //
                    1, 2, 3, 4, 8, 0x00010000, 0, 0x5000}) == SlotState::ready);
    CHECK(wqe.opcode == Opcode::compare_swap);
    CHECK(std::get<hca::AtomicOperands>(wqe.details).swap_or_add == 0x1'00000002);
    CHECK(std::get<hca::AtomicOperands>(wqe.details).compare == 0x3'00000004);
    CHECK(is(wqe.sges.at(0), 0x5000, 8, 0x00010000));
  }
  CHECK(wqe.remote_address == 0x11223344'55667788);
  CHECK(wqe.remote_key == Key{0x00020001});
}

TEST_CASE_METHOD(SendQueue, "key operations are strongly ordered") {
  SECTION("a zero-based type 2 bind") {
    REQUIRE(decode({0x00000018, 3, 0x80, 0, 0x60000000, 0xc0000000, 0x00020107, 0x00010000,  //
                    0x00007f00, 0x00001000, 0x00000001, 0x00000200}) == SlotState::ready);
    const auto& bind = std::get<hca::Bind>(wqe.details);
    CHECK(bind.access == (Access::remote_read | Access::remote_write));
    CHECK((bind.type == hca::WindowType::two && bind.zero_based));
    CHECK((bind.window == Key{0x00020107} && bind.region == Key{0x00010000}));
    CHECK((bind.address == 0x7f00'00001000 && bind.length == 0x1'00000200));
  }
  SECTION("a fast registration, whose address gives its offset in the first page") {
    REQUIRE(decode({0x00000019, 4, 0x80, 0, 0x98000000, 0x00020107, 0x00000100, 0x00004000,  //
                    0x00007f00, 0x00001234, 0, 0x3000, 0, 12, 0, 0}) == SlotState::ready);
    const auto& request = std::get<hca::FastRegister>(wqe.details);
    CHECK(request.access == (Access::remote_atomic | Access::local_write));
    CHECK(request.key == Key{0x00020107});
    CHECK(raw(request.page_list) == 0x100'00004000);
    CHECK((request.start == 0x7f00'00001234 && request.length == 0x3000));
    CHECK((request.page_shift == 12 && request.first_byte_offset == 0x234));
  }
  SECTION("a local invalidate") {
    REQUIRE(decode({0x0000001b, 3, 0x80, 0, 0, 0, 0x00020107}) == SlotState::ready);
    CHECK(wqe.opcode == Opcode::local_inv);
    CHECK(wqe.invalidate == Key{0x00020107});
  }
  CHECK(wqe.strongly_ordered);
}

TEST_CASE_METHOD(SendQueue, "inline data starts again in each 64-byte chunk") {
  REQUIRE(decode({0x0000000a, 5, 0, 0, 0x8000002c, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11,  //
                  0x80000008, 12, 13}) == SlotState::ready);
  CHECK(inline_words() == Words{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13});
  CHECK(wqe.sges.empty());
}

TEST_CASE_METHOD(SendQueue, "an empty SGE takes a whole segment in either spelling") {
  const std::uint32_t count = GENERATE(0x80000000U, 0U);
  REQUIRE(decode({0x0000000a, 3, 0, 0, count, 0x00010000, 0, 0x4000, 8, 0x00010000, 0, 0x5000}) ==
          SlotState::ready);
  REQUIRE(wqe.sges.size() == 1);
  CHECK(is(wqe.sges[0], 0x5000, 8, 0x00010000));
}

TEST_CASE_METHOD(SendQueue, "a stamp matters only inside the WQE") {
  CHECK(decode(sparse(128, {{0, 0x0a}, {4, 5}, {64, 0xffffffff}})) == SlotState::stale);
  CHECK(decode(sparse(128, {{0, 0x0a}, {4, 4}, {64, 0xffffffff}})) == SlotState::ready);
  CHECK(decode(sparse(128, {{0, 0x0a}, {4, 5}}), 0, 64) == SlotState::truncated);
}

TEST_CASE_METHOD(SendQueue, "a WQE that breaks a rule is malformed") {
  const auto [rule, words] = GENERATE(table<const char*, Words>({
      {"no size", {0x0a, 0}},
      {"larger than its slot", {0x0a, 17}},
      {"an unknown opcode", {0x07, 1}},
      {"a masked atomic", {0x14, 5}},
      {"no remote address", {0x08, 1}},
      {"half a bind segment", {0x18, 2}},
      {"inline data across a chunk", {0x0a, 5, 0, 0, 0x8000002d}},
      {"inline data past the end", {0x0a, 2, 0, 0, 0x8000000d}},
      {"inline data after a pointer", {0x0a, 3, 0, 0, 8, 0x10000, 0, 0, 0x80000004}},
      {"a read into inline data", {0x10, 3, 0, 0, 0, 0, 0, 0, 0x80000004}},
      {"pages of 2^64 bytes", sparse(64, {{0, 0x19}, {4, 4}, {0x34, 64}})},
  }));
  CAPTURE(rule);
  CHECK(decode(words) == SlotState::malformed);
}

TEST_CASE_METHOD(SendQueue, "a card without the memory extensions lacks their opcodes") {
  const Words words = sparse(64, {{0, GENERATE(0x01U, 0x19U, 0x1bU)}, {4, 4}, {0x34, 12}});
  CHECK(decode(words) == SlotState::ready);
  memory_extensions = false;
  CHECK(decode(words) == SlotState::malformed);
}

TEST_CASE_METHOD(SendQueue, "a datagram names its destination in an address vector") {
  qp.service = hca::Service::ud;
  const Words words{0x0000000a, 0x00000005, 0x00000000, 0x00000000,  // control
                    0x01000004, 0x00800007, 0x00000040, 0x3ab12345,  // port to flow label
                    0xfe800000, 0x00000000, 0x0002c903, 0x00000007,  // GID
                    0x00000049, 0x11111111, 0x00000000, 0x00000000,  // QPN and Q_Key
                    0x00000010, 0x00010000, 0x00000000, 0x00005000};
  REQUIRE(decode(words) == SlotState::ready);
  const auto& datagram = std::get<hca::Datagram>(wqe.details);
  CHECK((raw(datagram.qpn) == 0x49 && datagram.qkey == 0x11111111));
  CHECK((raw(datagram.path.destination) == 7 && datagram.path.service_level == 3));
  const hca::GlobalRoute route = datagram.path.global.value_or(hca::GlobalRoute{});
  CHECK(route.destination == hca::Gid{0xfe80'0000'0000'0000, 0x0002'c903'0000'0007});
  CHECK((route.hop_limit == 0x40 && route.traffic_class == 0xab && route.flow_label == 0x12345));
  CHECK(is(wqe.sges.at(0), 0x5000, 0x10, 0x00010000));

  CHECK(decode(with(words, 0, 0x08)) == SlotState::malformed);
}

TEST_CASE_METHOD(SendQueue, "an MLX send is the datagram that its inline headers describe") {
  qp.service = hca::Service::ud;
  qp.raw_headers = true;
  SECTION("without a GRH") {
    const Words words{0x0000000a, 0x00000005, 0x0000030c, 0x00070000,  // MLX segment
                      0x8000001c, 0x00320007, 0x00480000,              // LRH
                      0x6480ffff, 0x00000001, 0x00000000,              // BTH
                      0x80010000, 0x00000001,                          // DETH
                      0x00000100, 0x00008000, 0x00000000, 0x00005000,  // the MAD
                      0x80000004, 0x00000000};                         // ICRC
    CHECK(decode(with(words, 0x40, 0)) == SlotState::malformed);
    CHECK(decode(with(words, 0x1c, 0x0480ffff)) == SlotState::malformed);
    REQUIRE(decode(words) == SlotState::ready);
  }
  SECTION("with a GRH, which spills into a second chunk") {
    REQUIRE(decode({0x0000000a, 0x00000008, 0x0000030c, 0x00070000,        // MLX segment
                    0x8000002c, 0x00330007, 0x00520000,                    // LRH
                    0x60000000, 0x01181b40, 0xfe800000, 0,          0, 1,  // GRH
                    0xfe800000, 0x00000000, 0x0002c903,                    //
                    0x80000018, 0x00000007,                                //
                    0x6480ffff, 0x00000001, 0x00000000,                    // BTH
                    0x80010000, 0x00000001, 0x00000000,                    // DETH and padding
                    0x00000100, 0x00008000, 0x00000000, 0x00005000,        // the MAD
                    0x80000004, 0x00000000}) == SlotState::ready);
    const auto route = std::get<hca::Datagram>(wqe.details).path.global;
    CHECK(route.value_or(hca::GlobalRoute{}).destination ==
          hca::Gid{0xfe80'0000'0000'0000, 0x0002'c903'0000'0007});
  }
  const auto& datagram = std::get<hca::Datagram>(wqe.details);
  CHECK((raw(datagram.path.destination) == 7 && datagram.path.service_level == 3));
  CHECK((raw(datagram.qpn) == 1 && datagram.qkey == 0x80010000));
  CHECK((wqe.signaled && wqe.solicited));
  CHECK(wqe.inline_length == 0);
  REQUIRE(wqe.sges.size() == 1);
  CHECK(is(wqe.sges[0], 0x5000, 0x100, 0x8000));
}

TEST_CASE("a receive WQE ends at the invalid lkey") {
  const Icm icm;
  const Words words{0x10, 0x00010000, 0x7f00, 0x4000, 0x00, 0x00010000, 0, 0x5000,
                    0x00, 0x00000100, 0x0000, 0x0000, 0x20, 0x00010000, 0, 0x6000};
  const hca::ReceiveWqe wqe = Formats{icm, true}.decode_receive({}, {.slot = 5}, bytes_of(words));
  REQUIRE(wqe.sges.size() == 1);
  CHECK(is(wqe.sges[0], 0x7f00'00004000, 0x10, 0x00010000));
  CHECK(wqe.next_slot == 6);
}

}  // namespace
}  // namespace hcasim::mlx4::test
