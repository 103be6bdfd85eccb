#include "tests/driver_shim/mthca/rig.h"
#include "tests/support/printing.h"

namespace hcasim::mthca::test {
namespace {

using namespace verbs;
using Ids = std::vector<std::uint64_t>;

std::uint32_t cqes_written(const Rig& rig, const provider::Cq& cq) {
  std::uint32_t count = 0;
  while ((rig.read(cq.buffer() + (32 * count + 28), 4)[0] & 0x80) == 0) ++count;
  return count;
}

TEST_CASE("Tavor writes one CQE for a failed send queue, and software expands it") {
  const Chip chip = GENERATE(Chip::tavor, Chip::arbel);
  Rig rig{chip};
  rig.run([&] {
    const Loop loop = rig.make_loop({.capacity = {8, 4}});
    const std::vector<SendRequest> first{{.id = 1, .local = {{0, 8, Key{0xbad00}}}}, {.id = 2}};
    REQUIRE(loop.sender.post_sends(first) == Errno::ok);
    REQUIRE(loop.sender.post_send({.id = 3}) == Errno::ok);
    REQUIRE(loop.sender.post_send({.id = 4, .signaled = false}) == Errno::ok);
    settle();

    // Two doorbells came after the one that covered the failure.
    const std::uint32_t db_cnt = chip == Chip::tavor ? 2 : 0;
    CHECK(rig.read(loop.send_cq.buffer(), 32) ==
          Words{raw(loop.sender.number()), 0, 0, 0, 0x04000000 | db_cnt, 0, 0x100, 0xff000000});
    CHECK(cqes_written(rig, loop.send_cq) == (chip == Chip::tavor ? 1 : 4));
    CHECK(loop.send_cq.poll().value().status == Status::loc_prot_err);
    CHECK(drain(loop.send_cq, Status::wr_flush_err) == Ids{2, 3, 4});

    REQUIRE(loop.sender.post_send({.id = 5}) == Errno::ok);
    REQUIRE(loop.sender.post_send({.id = 6}) == Errno::ok);
    CHECK(drain(loop.send_cq, Status::wr_flush_err) == Ids{5, 6});
    CHECK(loop.sender.send_room() == 8);
  });
}

TEST_CASE("Tavor writes one CQE for a flushed receive queue, with the credits that are left") {
  Rig rig{Chip::tavor};
  rig.run([&] {
    const Loop loop = rig.make_loop({.capacity = {1, 3}});
    for (const std::uint64_t id : {1, 2, 3}) REQUIRE(loop.receiver.post_receive({id}) == Errno::ok);
    REQUIRE(loop.receiver.modify({.state = QpState::error}) == Errno::ok);
    settle();

    CHECK(rig.read(loop.receive_cq.buffer(), 32) ==
          Words{raw(loop.receiver.number()), 0, 0, 0, 0x05000002, 0, 0, 0xfe000000});
    CHECK(cqes_written(rig, loop.receive_cq) == 1);
    CHECK(drain(loop.receive_cq, Status::wr_flush_err) == Ids{1, 2, 3});

    REQUIRE(loop.receiver.post_receive({4}) == Errno::ok);
    CHECK(drain(loop.receive_cq, Status::wr_flush_err) == Ids{4});
  });
}

TEST_CASE("a send that is posted before the error CQE is read is flushed once") {
  Rig rig{Chip::tavor};
  rig.run([&] {
    const Loop loop = rig.make_loop();
    REQUIRE(loop.sender.modify({.state = QpState::error}) == Errno::ok);
    for (const std::uint64_t id : {1, 2, 3}) {
      REQUIRE(loop.sender.post_send({.id = id}) == Errno::ok);
      settle();
    }
    CHECK(cqes_written(rig, loop.send_cq) == 3);
    CHECK(drain(loop.send_cq, Status::wr_flush_err) == Ids{1, 2, 3});
  });
}

}  // namespace
}  // namespace hcasim::mthca::test
