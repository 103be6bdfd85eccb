#include <algorithm>

#include "tests/models/mlx4/traffic.h"

namespace hcasim::mlx4::test {
namespace {

using namespace std::chrono_literals;

struct Completing : Traffic {
  void produce(int count) {
    for (; count > 0; --count) complete(qp);
  }
  Outcome resize(std::uint32_t log_entries) {
    return command(modify_cq, cqn, sparse(64, {{0x0c, log_entries << 24}, {0x1c, fresh.mtt}}));
  }
  // The last word of each slot of the new ring.
  Words owners(std::uint32_t entries) {
    Words words;
    for (std::uint64_t slot = 0; slot < entries; ++slot)
      words.push_back(peek(fresh.address + 32 * slot, 32).back());
    return words;
  }

  Qp qp = open_qp(0x48, rc, 0x48);
  Page fresh = map_page();
};

TEST_CASE_METHOD(Completing, "a resize ends the old ring with a marker, and counts on in the new") {
  produce(5);
  CHECK(resize(2) == bad_size);
  CHECK(is_unwritten(cqe(5)));
  poke(cq_record, {3});
  REQUIRE(resize(2) == ok);
  CHECK(cqe(5) == Words{0, 0, 0, 0, 0, 0, 0, 0x16});
  // Entries 6 and 7 will have owner 1, and 8 and 9 owner 0.
  CHECK(owners(4) == Words{0x80, 0x80, 0, 0});
  poke(cq_record, {6});
  produce(3);
  CHECK(owners(4) == Words{0x40, 0x80, 0xc0, 0xc0});
  CHECK(query(hw2sw_cq, cqn, 64) == with(cq_context(fresh), 0x0c, 0x02000080));
}

TEST_CASE_METHOD(Completing, "no CQE is lost to a resize that is under way") {
  for (int lead = 0; lead < 12; ++lead) {
    REQUIRE(command(hw2sw_cq, cqn) == ok);
    REQUIRE(command(sw2hw_cq, cqn, cq_context(cq)) == ok);
    REQUIRE(restart(qp));
    for (int count = 0; count < 15; ++count) write_send(qp, {0, 1, signalled, 0});
    ring(qp);
    run(lead * 200ns);
    REQUIRE(resize(5) == ok);
    run();
    std::uint32_t before = 0;
    while (cqe(before).back() == 0x40) ++before;
    CHECK(cqe(before).back() == 0x16);
    CHECK(std::ranges::count(owners(32), 0x40) == 15 - before);
  }
}

TEST_CASE_METHOD(Completing, "a resize to a page that is not present leaves the CQ as it was") {
  poke(icm + mtt_base + fresh.mtt, {0, 0});
  CHECK(resize(3) == bad_param);
  produce(1);
  CHECK(cqe(0).back() == 0x40);
}

TEST_CASE_METHOD(Completing, "a full CQ overruns, and takes its QP with it") {
  REQUIRE(resize(1) == ok);
  poke(cq_record, {1});
  produce(2);
  CHECK(events().empty());
  produce(1);
  CHECK(events() == Words{0x04, cqn, 0x05, 0x48});
  CHECK(diagnostic(0x1a0) == 1);
}

TEST_CASE_METHOD(Completing, "moderation holds a CQ's event for a count or for a time") {
  REQUIRE(command(modify_cq | 1 << 12, cqn, sparse(64, {{0x10, 200 << 16 | 3}})) == ok);
  store(2, uar + 0x20, {0x12000000 | cqn, 0});
  produce(2);
  CHECK(events().empty());
  produce(1);
  CHECK(events() == Words{0, cqn});

  store(2, uar + 0x20, {0x22000000 | cqn, 3});
  produce(1);
  run(170us);
  CHECK(events() == Words{0, cqn});
  run(20us);
  CHECK(events() == Words{0, cqn, 0, cqn});
}

}  // namespace
}  // namespace hcasim::mlx4::test
