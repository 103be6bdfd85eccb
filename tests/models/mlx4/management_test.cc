#include "tests/models/mlx4/traffic.h"

namespace hcasim::mlx4::test {
namespace {

struct Managed : Traffic {
  // The attribute's first words.
  Words get(std::uint32_t mad_class, std::uint32_t attribute, std::size_t words,
            std::uint32_t modifier = 0) {
    REQUIRE(command(mad_ifc | 3 << 12, 1,
                    sparse(256, {{0, 0x01000101 | mad_class << 16},
                                 {16, attribute << 16},
                                 {20, modifier}})) == ok);
    Words mad = output(64 + 4 * words);
    CHECK(Words{mad[0], mad[1]} == Words{0x01000181 | mad_class << 16, 0});
    mad.erase(mad.begin(), mad.begin() + 16);
    return mad;
  }
};

TEST_CASE_METHOD(Managed, "MAD_IFC describes the node and its port") {
  CHECK(get(1, 0x11, 10) == Words{0x01010101, 0x0002c903, 0x10001, 0x0002c903, 0x10001, 0x0002c903,
                                  1, 0x00801003, 1, 0x010002c9});
  CHECK(get(1, 0x15, 16, 1) == Words{0, 0, 0xfe800000, 0, 0x00010001, 0x4000, 0, 0x01000002,
                                     0x04500040, 0x50100000, 0x00050000, 0, 0x00008012, 0, 0,
                                     0x00001000});
  CHECK(get(1, 0x14, 3) == Words{0x0002c903, 1, 0});
  CHECK(get(1, 0x16, 1) == Words{0xffff0000});
  CHECK(get(1, 0x16, 1, 1) == Words{0});
}

TEST_CASE_METHOD(Managed, "MAD_IFC refuses another port, and answers only Get") {
  const Words set = sparse(256, {{0, 0x01010102}, {16, 0x00150000}});
  CHECK(command(mad_ifc, 2, set) == bad_param);
  CHECK(command(mad_ifc, 1, set) == ok);
  CHECK(output(8) == Words{0x01010181, 0x000c0000});
}

TEST_CASE_METHOD(Managed, "the port counts packets, and words up to the ICRC") {
  Qp qp = open_qp(0x48, uc, 0x48, 2);
  send(qp, 7);
  send(qp, 8);
  remote.queue(fabric::ib::encode({.destination = fabric::Lid{1}}));
  run();
  CHECK(get(4, 0x12, 10) == Words{0x00010000, 0, 0, 0, 0, 0, 14, 6, 2, 1});
  CHECK(get(4, 0x1d, 14) == Words{0x00010000, 0, 0, 14, 0, 6, 0, 2, 0, 1, 0, 2, 0, 1});
}

TEST_CASE_METHOD(Managed, "a region is registered again in ICM, as Linux does it") {
  Qp qp = open_qp(0x48, rc, 0x48);
  const std::uint64_t entry = icm + mpt_base + 64ULL * 0x100;
  REQUIRE(command(hw2sw_mpt | 1 << 12, 0x100) == ok);
  poke(entry, {peek(entry, 4)[0] & 0x00ffdfff});  // the card's again, without remote write
  REQUIRE(command(sync_tpt) == ok);

  receive(qp);
  send(qp, 7);
  CHECK(word_at(0) == 7);
  post(qp, {0x08, 3, 0, 0, high(buffer), low(buffer), dma_key, 0, 0x80000004, 8, 0, 0});
  CHECK(word_at(0) == 7);
  CHECK(diagnostic(0x50) == 1);
}

}  // namespace
}  // namespace hcasim::mlx4::test
