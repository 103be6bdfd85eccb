#include <algorithm>

#include "tests/models/mlx4/traffic.h"

namespace hcasim::mlx4::test {
namespace {

struct Datagrams : Traffic {
  // To the GID ff12::`group`, or with no GRH if that is 0.
  static Words datagram(std::uint32_t lid, std::uint32_t qpn, std::uint32_t group = 0) {
    return {0x0a, 5,          0,          0, 0x01000005, lid | (group != 0 ? 0x800000 : 0),
            0x40, 0x01200345, 0xff120000, 0, 0,          group,
            qpn,  qkey,       0,          0, 0x80000004, 7,
            0,    0};
  }
  static Words group_entry(std::uint32_t group, std::uint32_t next, const Words& members) {
    Words entry{next << 6, low(members.size()), 0, 0, 0xff120000, 0, 0, group};
    entry.insert(entry.end(), members.begin(), members.end());
    entry.resize(32);
    return entry;
  }

  Qp first = open_qp(0x48, ud, 0);
  Qp second = open_qp(0x49, ud, 0);
};

TEST_CASE_METHOD(Datagrams, "multicast entries come back as they were written") {
  const Words entry = group_entry(1, 4, {0x48});
  CHECK(command(mgid_hash, 0, Words{0xff120000, 0, 0, 1}) == ok);
  CHECK(load(0x8068c, 8) == Words{0, 0});
  CHECK(query(read_mcg, 0, 128) == Words(32, 0));
  CHECK(command(write_mcg, 0, entry) == ok);
  CHECK(query(read_mcg, 0, 128) == entry);
  CHECK(command(write_mcg, 8, entry) == bad_index);
  CHECK(command(write_mcg, 0, with(entry, 4, 25)) == bad_param);
}

TEST_CASE_METHOD(Datagrams, "a multicast datagram goes to the wire and to each member") {
  const bool blocked = GENERATE(false, true);
  REQUIRE(command(write_mcg, 0, group_entry(1, 4, {0x4a})) == ok);
  REQUIRE(command(write_mcg, 4, group_entry(2, 4, {0x49, blocked ? 0x40000048U : 0x48U})) == ok);
  receive(first, 1);
  receive(second, 0);
  post(first, datagram(0xc001, 0xffffff, 3));  // in no entry of a chain that loops
  CHECK(is_unwritten(cqe(0)));

  post(first, datagram(0xc001, 0xffffff, 2));
  CHECK(remote.arrivals.size() == 2);
  CHECK(cqe(0) == Words{0x49, 0, 0x80000048, 1, 0, 44, 0, 0x01});
  const Words delivered{0x61200345, 0x001c1b40, 0xfe800000, 0, 0x0002c903, 1,
                        0xff120000, 0,          0,          2, 7};
  CHECK(peek(buffer, 44) == delivered);
  CHECK(peek(buffer + 0x100, 44) == (blocked ? Words(11, 0) : delivered));
}

TEST_CASE_METHOD(Datagrams, "a path with no LID reaches the port that its GID names") {
  receive(second);
  post(first, with(with(datagram(0, 0x49, 1), 32, 0xfe800000), 40, 0x0002c903));
  CHECK(word_at(40) == 7);
}

TEST_CASE_METHOD(Datagrams, "a datagram is dropped for its Q_Key, its P_Key or want of a receive") {
  const auto violations = [&] {
    REQUIRE(command(mad_ifc, 1, sparse(256, {{0, 0x01010101}, {16, 0x00150000}})) == ok);
    const Words info = output(256);
    return Words{info[(64 + 44) / 4] & 0xffff, info[(64 + 48) / 4] >> 16};
  };
  post(first, datagram(1, 0x49));
  CHECK(diagnostic(0x118) == 1);
  receive(second);
  post(first, with(datagram(1, 0x49), 52, 0x1234));
  CHECK(violations() == Words{0, 1});
  REQUIRE(command(rts2rts_qp, 0x48, with(with(qp_mailbox(first), 0, 1 << 4), 0x20, 1)) == ok);
  post(first, datagram(1, 0x49));
  CHECK(violations() == Words{1, 1});
  CHECK(is_unwritten(cqe(0)));
  REQUIRE(command(set_port, 1, Words{1, 0}) == ok);
  CHECK(violations() == Words{1, 0});
}

TEST_CASE_METHOD(Datagrams, "a datagram whose address vector is for another port fails") {
  post(first, with(datagram(1, 0x49), 16, 0x02000005));
  CHECK(cqe(0) == Words{0x48, 0, 0, 0, 0, 0, 0x02, 0x5e});
}

TEST_CASE_METHOD(Datagrams, "a datagram that is too long is dropped, and leaves its receive") {
  post_receive(second, {44, dma_key, high(buffer), low(buffer), 0, 0x100, 0, 0});
  post(first, with(datagram(1, 0x49), 64, 0x80000005));
  CHECK(is_unwritten(cqe(0)));
  post(first, datagram(1, 0x49));
  CHECK(cqe(0) == Words{0x49, 0, 0x48, 1, 0, 44, 0, 0x01});
}

TEST_CASE_METHOD(Datagrams, "after a send error a UD QP still receives, and can send again") {
  Words bad_key = datagram(1, 0x49);
  std::ranges::copy(Words{4, 0xbad00, 0, 0}, bad_key.begin() + 16);
  post(first, bad_key);
  post(first, datagram(1, 0x49));
  CHECK(cqe(0)[6] == 0x00004);
  CHECK(cqe(1)[6] == 0x10005);
  CHECK(state_of(first) == 4);

  receive(first, 0);
  post(second, datagram(1, 0x48));
  CHECK(word_at(40) == 7);
  REQUIRE(command(sqerr2rts_qp, 0x48, qp_mailbox(first)) == ok);
  receive(second, 1);
  post(first, datagram(1, 0x49));
  CHECK(word_at(0x100 + 40) == 7);
}

}  // namespace
}  // namespace hcasim::mlx4::test
