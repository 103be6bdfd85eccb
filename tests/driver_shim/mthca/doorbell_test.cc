#include <numeric>

#include "tests/driver_shim/mthca/rig.h"
#include "tests/support/printing.h"

namespace hcasim::mthca::test {
namespace {

using namespace verbs;

template <typename Request>
std::vector<Request> numbered(std::uint32_t count, Request request = {}) {
  std::vector<Request> list(count, request);
  for (std::uint32_t id = 0; id < count; ++id) list[id].id = id;
  return list;
}

std::vector<std::uint64_t> ids_below(std::uint32_t count) {
  std::vector<std::uint64_t> ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}

TEST_CASE("Arbel's send doorbell covers 255 WQEs, and Tavor's any number") {
  const Chip chip = GENERATE(Chip::tavor, Chip::arbel);
  const std::uint32_t count = GENERATE(255U, 256U);
  Rig rig{chip};
  rig.run([&] {
    const Loop loop = rig.make_loop({.capacity = {.send_requests = 300, .receive_requests = 1}});
    const std::uint32_t low = raw(loop.sender.number()) << 8 | 2;
    REQUIRE(loop.sender.post_sends(numbered<SendRequest>(count, {.opcode = Opcode::rdma_write})) ==
            Errno::ok);

    std::vector<Words> expected{{0x10, chip == Chip::tavor ? 0x48 : 0xff000008, low}};
    if (chip == Chip::arbel && count == 256) expected.push_back({0x10, 0x0100ff08, low});
    CHECK(rig.doorbells() == expected);
    CHECK(drain(loop.send_cq) == ids_below(count));
  });
}

TEST_CASE("Tavor's receive doorbell covers 256 WQEs, which it counts as 0") {
  const bool shared = GENERATE(false, true);
  const std::uint32_t count = GENERATE(255U, 256U, 257U);
  Rig rig{Chip::tavor};
  rig.run([&] {
    provider::Srq* const srq = shared ? &rig.make_srq(300) : nullptr;
    const Loop loop = rig.make_loop({.capacity = {300, 300}, .srq = srq});
    const auto list = numbered<ReceiveRequest>(count);
    REQUIRE((shared ? srq->post_receives(list) : loop.receiver.post_receives(list)) == Errno::ok);

    const std::uint32_t number = (shared ? raw(srq->number()) : raw(loop.receiver.number())) << 8;
    const std::uint32_t size = shared ? 0 : 1;
    std::vector<Words> expected{{0x18, size, number | (count == 255 ? 255 : 0)}};
    if (count == 257) expected.push_back({0x18, 256 * 64 | size, number | 1});
    CHECK(rig.doorbells() == expected);

    REQUIRE(loop.sender.post_sends(numbered<SendRequest>(count)) == Errno::ok);
    CHECK(drain(loop.receive_cq) == ids_below(count));
  });
}

TEST_CASE("Tavor hears of read CQEs by doorbell, and Arbel by record") {
  const Chip chip = GENERATE(Chip::tavor, Chip::arbel);
  Rig rig{chip};
  rig.run([&] {
    const Loop loop = rig.make_loop();
    const std::uint32_t cqn = raw(loop.send_cq.number());
    REQUIRE(loop.sender.post_send({.opcode = Opcode::rdma_write}) == Errno::ok);
    rig.doorbells();
    REQUIRE(loop.send_cq.poll());
    loop.send_cq.arm(true);
    loop.send_cq.arm(false);
    const std::vector<Words> tavor{{0x20, 0x01000000 | cqn, 0},
                                   {0x20, 0x03000000 | cqn, 0xffffffff},
                                   {0x20, 0x02000000 | cqn, 0xffffffff}};
    const std::vector<Words> arbel{{0x20, 0x11000000 | cqn, 1}, {0x20, 0x12000000 | cqn, 1}};
    CHECK(rig.doorbells() == (chip == Chip::tavor ? tavor : arbel));
  });
}

}  // namespace
}  // namespace hcasim::mthca::test
