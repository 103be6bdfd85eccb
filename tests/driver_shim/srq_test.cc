#include <array>

#include "tests/support/card_test.h"

namespace hcasim::test {
namespace {

using namespace verbs;

// Two connections whose ends on node b share an SRQ.
struct SharedQueue {
  SharedQueue(Bench& bench, std::uint32_t capacity)
      : srq{bench.b.context->create_srq({.capacity = capacity, .sges = 2})},
        pairs{connect(bench), connect(bench)},
        source{bench.a.patterned(64)},
        sink{bench.b.context->make_region(64 * KiB)} {}

  Ends connect(Bench& bench) {
    const Ends ends{Bench::make_end(bench.a), Bench::make_end(bench.b, {.srq = &srq})};
    bench.join(ends.a.qp, ends.b.qp, {.rnr_retry = 0, .min_rnr_timer = 1});
    return ends;
  }
  Errno post(std::uint64_t id) { return srq.post_receive({id, {sink.sge(id * 64, 64)}}); }
  Status send(std::size_t pair) {
    return pairs.at(pair).a.complete({.local = {source.whole()}}).status;
  }

  Srq& srq;
  std::array<Ends, 2> pairs;
  Region source;
  Region sink;
};

BENCH_TEST(srqs, "an SRQ serves its QPs in order, while its slots are freed out of order") {
  run([&] {
    SharedQueue shared{*this, 3};
    for (std::uint64_t id = 0; id < 40; id += 2) {
      REQUIRE(shared.post(id) == Errno::ok);
      REQUIRE(shared.post(id + 1) == Errno::ok);
      REQUIRE(shared.send(0) == Status::success);
      REQUIRE(shared.send(1) == Status::success);
      for (const std::size_t pair : {1, 0}) {
        const Completion received = shared.pairs.at(pair).b.next();
        CHECK(received.id == id + pair);
        CHECK(received.qpn == shared.pairs.at(pair).b.qp.number());
        CHECK(b.read(shared.sink.address + received.id * 64, 64) == a.read(shared.source));
      }
    }
    CHECK(shared.srq.room() == 3);
    CHECK(shared.send(0) == Status::rnr_retry_exc_err);
  });
}

BENCH_TEST(srqs, "an SRQ's limit gives one event, and is then 0") {
  run([&] {
    SharedQueue shared{*this, 7};
    for (std::uint64_t id = 0; id < 4; ++id) REQUIRE(shared.post(id) == Errno::ok);
    REQUIRE(shared.srq.arm(3) == Errno::ok);
    CHECK(shared.srq.query()->limit == 3);
    REQUIRE(shared.send(0) == Status::success);
    CHECK_FALSE(b.event());
    REQUIRE(shared.send(1) == Status::success);
    const AsyncEvent event = b.event().value();
    CHECK(event.type == EventType::srq_limit_reached);
    CHECK(event.srqn == shared.srq.number());
    CHECK(shared.srq.query()->limit == 0);
    REQUIRE(shared.send(1) == Status::success);
    CHECK_FALSE(b.event());
  });
}

BENCH_TEST(srqs, "a QP that fails leaves the SRQ's receives to the others") {
  run([&] {
    SharedQueue shared{*this, 3};
    for (std::uint64_t id = 0; id < 3; ++id) REQUIRE(shared.post(id) == Errno::ok);
    REQUIRE(shared.send(0) == Status::success);
    const End& failing = shared.pairs[0].b;
    REQUIRE(failing.qp.modify({.state = QpState::error}) == Errno::ok);
    const AsyncEvent event = b.event().value();
    CHECK(event.type == EventType::qp_last_wqe_reached);
    CHECK(event.qpn == failing.qp.number());

    REQUIRE(b.context->destroy(failing.qp) == Errno::ok);
    CHECK(shared.srq.room() == 1);  // the slot of the completion that nobody polled
    REQUIRE(shared.send(1) == Status::success);
    CHECK(shared.pairs[1].b.next().id == 1);
  });
}

BENCH_TEST(srqs, "an SRQ refuses what Linux refuses") {
  run([&] {
    SharedQueue shared{*this, 4};
    // One slot is spare, and only Tavor's ring need not be a power of two.
    const std::uint32_t room = card.abilities.linked_receives ? 4 : 7;
    CHECK(shared.srq.query()->max_wr == room);
    CHECK(shared.srq.query()->max_sge == 3);
    CHECK(shared.srq.arm(room + 1) == Errno::einval);
    CHECK(b.driver().modify_srq(shared.srq.number(), {.max_wr = 15}) == Errno::einval);
    CHECK(shared.pairs[0].b.qp.post_receive({}) == Errno::einval);
    CHECK(shared.srq.post_receive({0, SgeList(4)}) == Errno::enomem);
    for (std::uint64_t id = 0; id < room; ++id) REQUIRE(shared.post(id) == Errno::ok);
    CHECK(shared.post(room) == Errno::enomem);
    const std::uint32_t deepest = card.abilities.max_srq_depth;
    const std::uint32_t widest = card.family == presets::Family::arbel ? 27 : 31;
    CHECK_THROWS_AS(b.context->create_srq({.capacity = deepest + 1}), Error);
    CHECK_THROWS_AS(b.context->create_srq({.sges = widest + 1}), Error);
    CHECK(b.context->create_srq({.capacity = deepest, .sges = widest}).room() ==
          (card.family == presets::Family::arbel ? 2 * deepest - 1 : deepest));

    CHECK(b.context->destroy(shared.srq) == Errno::ebusy);
    for (const Ends& ends : shared.pairs) REQUIRE(b.context->destroy(ends.b.qp) == Errno::ok);
    CHECK(b.context->destroy(shared.srq) == Errno::ok);
  });
}

}  // namespace
}  // namespace hcasim::test
