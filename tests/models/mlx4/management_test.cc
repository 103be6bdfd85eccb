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
  CHECK(get(1, 0x15, 16, 1) == Words{0, 0, 0xfe800000, 0, 0x00010001, 0x4000, 0, 0x01030302,
                                     0x74520047, 0x50100000, 0x00050010, 0, 0x00008012, 0, 0,
                                     0x00001101});
  CHECK(get(1, 0x14, 3) == Words{0x0002c903, 1, 0});
  CHECK(get(1, 0x16, 1) == Words{0xffff0000});
  CHECK(get(1, 0x16, 1, 1) == Words{0});
  CHECK(get(1, 0x17, 2) == Words{0, 0});
}

TEST_CASE_METHOD(Managed, "MAD_IFC refuses another port, and says what its agents cannot do") {
  const auto status_of = [&](std::uint32_t header, std::uint32_t attribute,
                             std::uint32_t modifier = 0) {
    REQUIRE(command(mad_ifc, 1,
                    sparse(256, {{0, header}, {16, attribute << 16}, {20, modifier}})) == ok);
    CHECK(output(4)[0] == ((header & 0xffffff00) | 0x81));
    return output(8)[1] >> 16;
  };
  CHECK(command(mad_ifc, 2, sparse(256, {{0, 0x01010101}, {16, 0x00150000}})) == bad_param);
  CHECK(status_of(0x01010201, 0x15) == 0x04);     // class version 2
  CHECK(status_of(0x01010102, 0x11) == 0x0c);     // Set of NodeInfo
  CHECK(status_of(0x01010101, 0x12) == 0x0c);     // SwitchInfo
  CHECK(status_of(0x01040102, 0x12) == 0x0c);     // Set of PortCounters
  CHECK(status_of(0x01090101, 0x01) == 0x0c);     // a vendor's class
  CHECK(status_of(0x01010101, 0x16, 4) == 0x1c);  // blocks beyond the tables
  CHECK(status_of(0x01010101, 0x14, 16) == 0x1c);
}

TEST_CASE_METHOD(Managed, "SET_NODE changes the node's description") {
  CHECK(get(1, 0x10, 2) == Words{0x68636173, 0x696d2043});  // "hcasim C"
  CHECK(command(set_node, 1, sparse(64, {{0, 0x6e6f6465}})) == ok);
  CHECK(get(1, 0x10, 2) == Words{0x6e6f6465, 0});
}

TEST_CASE_METHOD(Managed, "SET_PORT sets the capabilities, and takes no more than one lane") {
  CHECK(command(set_port, 1, Words{0x00605080, 0x00010000}) == bad_size);
  CHECK(command(set_port, 1, Words{0x00605020, 0x00010000}) == bad_size);
  CHECK(command(set_port, 1, Words{0x00604010, 0x00010000}) == bad_param);  // an MTU of 2,048
  CHECK(command(set_port, 2, Words{0x00605010, 0x00010000}) == bad_param);
  CHECK(command(set_port | 1 << 12, 1, Words{0, 0}) == bad_op);  // Ethernet's
  CHECK(get(1, 0x15, 6)[5] == 0x00004000);
  CHECK(command(set_port, 1, Words{0x00605010, 0x00010000}) == ok);
  CHECK(get(1, 0x15, 6)[5] == 0x00014000);
  CHECK(command(set_port, 1, Words{0, 0x00000002}) == ok);
  CHECK(get(1, 0x15, 6)[5] == 0x00004002);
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
