#include "tests/support/card_test.h"

namespace hcasim::test {
namespace {

using namespace verbs;

// A connected QP on node a that completes to `cq`.
End end_on(Bench& bench, Cq& cq) {
  const End end{cq, bench.a.context->create_qp({.send_cq = &cq})};
  bench.join(end.qp, Bench::make_end(bench.b).qp);
  return end;
}

void post_empty_writes(const End& end, std::uint64_t first_id, std::uint64_t count) {
  for (std::uint64_t id = first_id; id < first_id + count; ++id) {
    end.post({.id = id, .opcode = Opcode::rdma_write});
  }
}

BENCH_TEST(infiniband, "a resized CQ keeps its completions in order, on any lap") {
  const std::uint64_t earlier = GENERATE(0, 5, 13, 29);
  const std::uint32_t capacity = GENERATE(7, 63);
  const bool settled = GENERATE(false, true);
  run([&] {
    const End end = end_on(*this, a.context->create_cq(15));
    for (std::uint64_t n = 0; n < earlier; ++n) end.complete({.opcode = Opcode::rdma_write});
    post_empty_writes(end, 0, 5);
    if (settled) sim::sleep_for(std::chrono::microseconds{50});
    REQUIRE(end.cq.resize(capacity) == Errno::ok);
    CHECK(end.cq.resize(3) == Errno::einval);
    for (std::uint64_t id = 0; id < 150; ++id) {
      post_empty_writes(end, id + 5, 1);
      REQUIRE(end.next().id == id);
    }
    CHECK_FALSE(a.event());
  });
}

BENCH_TEST(any_card, "a CQ that overruns says so") {
  run([&] {
    const End end = end_on(*this, a.context->create_cq(3));
    post_empty_writes(end, 0, 8);
    const AsyncEvent event = a.event().value();
    CHECK(event.type == EventType::cq_err);
    CHECK(event.cqn == end.cq.number());
  });
}

BENCH_TEST(connectx, "completions are stamped by the clock that programs can read") {
  run([&] {
    const End end = end_on(*this, a.context->create_cq(3, Timestamps::on));
    const std::uint64_t before = *a.driver().read_clock();
    const std::uint64_t stamp = end.complete({.opcode = Opcode::rdma_write}).timestamp.value();
    const std::uint64_t after = *a.driver().read_clock();
    CHECK(before < stamp);
    CHECK(stamp < after);

    sim::sleep_for(std::chrono::milliseconds{1});
    const auto khz = static_cast<double>(a.driver().attributes().clock.value().khz);
    CHECK(static_cast<double>(*a.driver().read_clock() - after) == Approx(khz).epsilon(0.005));
  });
}

BENCH_TEST(connectx, "a moderated CQ holds its event for a count or a time") {
  using std::chrono::microseconds;
  run([&] {
    const End end = end_on(*this, a.context->create_cq(15));
    REQUIRE(a.driver().moderate_cq(end.cq.number(), {.count = 4, .microseconds = 500}) ==
            Errno::ok);
    end.cq.arm();
    post_empty_writes(end, 0, 3);
    CHECK_FALSE(end.cq.wait_for_event(sim::now() + microseconds{100}));
    post_empty_writes(end, 3, 1);
    CHECK(end.cq.wait_for_event(sim::now() + microseconds{100}));

    while (end.cq.poll()) continue;
    end.cq.arm();
    post_empty_writes(end, 4, 1);
    CHECK_FALSE(end.cq.wait_for_event(sim::now() + microseconds{400}));
    CHECK(end.cq.wait_for_event(sim::now() + microseconds{200}));
  });
}

BENCH_TEST(any_card, "no event is lost when a thousand CQs fire together") {
  run([&] {
    std::vector<End> ends;
    for (int n = 0; n < 1000; ++n) ends.push_back(end_on(*this, a.context->create_cq(1)));
    for (const End& end : ends) end.cq.arm();
    for (const End& end : ends) post_empty_writes(end, 0, 1);
    for (const End& end : ends)
      REQUIRE(end.cq.wait_for_event(sim::now() + std::chrono::seconds{1}));
  });
}

}  // namespace
}  // namespace hcasim::test
