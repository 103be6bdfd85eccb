// How work queues fill, wrap and are flushed.
#include <array>

#include "tests/support/card_test.h"

namespace hcasim::test {
namespace {

using namespace std::chrono_literals;
using namespace verbs;

// Messages have one SGE or two, so that WQEs differ in size.
void send_round_the_rings(Bench& bench, std::uint32_t messages) {
  const Ends ends = bench.connect({.capacity = {.send_requests = 9, .receive_requests = 9}});
  const Region source = bench.a.patterned(16);
  const Region sink = bench.b.context->make_region(16);
  const auto length_of = [](std::uint32_t id) { return 2 + id % 13; };
  std::array<SendRequest, 7> list;
  for (std::uint32_t first = 0; first < messages; first += list.size()) {
    for (std::uint32_t id = first; id < first + list.size(); ++id) {
      ends.b.post_receive(sink.whole(), id);
      SendRequest& request = list.at(id - first);
      request = {.id = id, .local = {source.sge(0, length_of(id))}, .signaled = id == first + 6};
      if (id % 3 == 0) request.local = {source.sge(0, 1), source.sge(1, length_of(id) - 1)};
    }
    require(ends.a.qp.post_sends(list), "post");
    for (std::uint32_t id = first; id < first + list.size(); ++id) {
      const Completion received = ends.b.next();
      if (received.id != id || received.length != length_of(id)) {
        FAIL("message " << id << " is out of place");
      }
    }
    REQUIRE(ends.a.next().work == hca::work_id(bench.a.lid, ends.a.qp.number(), first + 6));
  }
  CHECK(ends.a.qp.send_room() == ends.a.qp.capacity().send_requests);
}

BENCH_TEST(any_card, "rings wrap") {
  run([&] { send_round_the_rings(*this, 1200); });
}

BENCH_TEST(any_card, "the 16-bit counters of rings wrap", "[slow]") {
  run([&] { send_round_the_rings(*this, 66'000); });
}

BENCH_TEST(any_card, "a list may be longer than one doorbell can announce") {
  constexpr std::uint32_t count = 600;
  run([&] {
    const Ends ends =
        connect({.capacity = {.send_requests = count, .receive_requests = count, .send_sges = 1}});
    const Region source = a.patterned(count);
    const Region sink = b.context->make_region(count);
    std::vector<SendRequest> list;
    for (std::uint32_t id = 0; id < count; ++id) {
      ends.b.post_receive(sink.sge(id, 1), id);
      list.push_back({.id = id, .local = {source.sge(id, 1)}});
    }
    require(ends.a.qp.post_sends(list), "post");
    for (std::uint32_t id = 0; id < count; ++id) {
      REQUIRE(ends.a.next().id == id);
      REQUIRE(ends.b.next().id == id);
    }
    CHECK(b.read(sink) == a.read(source));
  });
}

// Each of these ids once, in order, and then no more.
void expect_flushes(const End& end, std::uint64_t first, std::uint64_t count) {
  for (std::uint64_t id = first; id < first + count; ++id) {
    const Completion flushed = end.next();
    REQUIRE(flushed.id == id);
    REQUIRE(flushed.status == Status::wr_flush_err);
  }
  CHECK_FALSE(end.cq.wait(WaitMode::poll, sim::now() + 1ms));
}

BENCH_TEST(any_card, "a failed send flushes all behind it, whichever post they came in") {
  const Time gap = GENERATE(Time{0}, Time{1us}, Time{50us});
  run([&] {
    const Ends ends = connect();
    const std::array list{SendRequest{.id = 1, .local = {{0, 8, Key{0x5500}}}, .signaled = false},
                          SendRequest{.id = 2, .signaled = false}};
    require(ends.a.qp.post_sends(list), "post");
    for (std::uint64_t id = 3; id < 20; ++id) {
      sim::sleep_for(gap);
      ends.a.post({.id = id});
    }
    const Completion failed = ends.a.next();
    CHECK(failed.id == 1);
    CHECK(failed.status != Status::success);
    CHECK(failed.status != Status::wr_flush_err);
    expect_flushes(ends.a, 2, 18);
    ends.a.post({.id = 20});
    expect_flushes(ends.a, 20, 1);
  });
}

BENCH_TEST(any_card, "a QP in error flushes its receives, and those posted later") {
  const std::uint64_t posted = GENERATE(0, 1, 40);
  run([&] {
    const Ends ends = connect();
    const Region sink = b.context->make_region(8);
    for (std::uint64_t id = 0; id <= posted; ++id) ends.b.post_receive(sink.whole(), id);
    REQUIRE(ends.a.complete({}).status == Status::success);
    REQUIRE(ends.b.next().status == Status::success);

    REQUIRE(ends.b.qp.modify({.state = QpState::error}) == Errno::ok);
    expect_flushes(ends.b, 1, posted);
    for (const std::uint64_t first : {100, 200}) {
      for (std::uint64_t id = first; id < first + 30; ++id) ends.b.post_receive(sink.whole(), id);
      expect_flushes(ends.b, first, 30);
    }
  });
}

BENCH_TEST(any_card, "a message that is too long fails its receive, and flushes the others") {
  run([&] {
    const Ends ends = connect();
    const Region sink = b.context->make_region(8);
    for (std::uint64_t id = 0; id < 12; ++id) ends.b.post_receive(sink.whole(), id);
    ends.a.post({.local = {a.patterned(9).whole()}});
    CHECK(ends.b.next().status == Status::loc_len_err);
    expect_flushes(ends.b, 1, 11);
    CHECK(b.read(sink) == ByteVector(8));
  });
}

}  // namespace
}  // namespace hcasim::test
