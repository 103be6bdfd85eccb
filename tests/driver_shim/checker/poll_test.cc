// What a poll gives, against the CQEs that the card wrote.

#include <chrono>

#include "tests/driver_shim/checker/faulty_provider.h"
#include "tests/support/card_test.h"

namespace hcasim::test {
namespace {

using namespace std::chrono_literals;
using verbs::WorkCompletion;
using Completions = std::vector<WorkCompletion>;

// Node b sends, and node a polls the receive.
struct Delivery {
  explicit Delivery(Bench& bench)
      : ends{bench.connect()}, sink{bench.a.patterned(64)}, source{bench.b.patterned(64)} {}

  void operator()(std::uint64_t id = 1) const {
    ends.a.post_receive(sink.whole(), id);
    ends.b.complete({.local = {source.sge(0, 24)}});
    ends.a.next();
  }

  Ends ends;
  verbs::Region sink;
  verbs::Region source;
};

CHECKED_TEST(any_card, "a completion must say what its CQE says, in the fields that it defines") {
  run([&] {
    const Delivery deliver{*this};
    provider_a.on_poll = [](verbs::Poll&, Completions& after) { after.at(0).immediate = 5; };
    deliver();
    REQUIRE(report().empty());
    provider_a.on_poll = [](verbs::Poll&, Completions& after) { ++after.at(0).length; };
    deliver();
  });
  REQUIRE(broken() == Rules{"wc-field-mismatch"});
  CHECK(finding("wc-field-mismatch").expected == "byte_len 0x18");
  CHECK(marked_in(finding("wc-field-mismatch")) == Rules{"wc.byte_len"});
}

CHECKED_TEST(infiniband, "a datagram's completion has its CQE's P_Key index") {
  run([&] {
    const verbs::QpConfig config{.service = hca::Service::ud, .qkey = 1};
    const End receiver = make_end(a, config);
    const End sender = make_end(b, config);
    const verbs::Region sink = a.patterned(64);
    provider_a.on_poll = [](verbs::Poll& poll, Completions& after) {
      poll.fields |= verbs::wc_field::pkey_index;
      after.at(0).pkey_index = 3;
    };
    const auto deliver = [&](hca::Opcode opcode) {
      receiver.post_receive(sink.whole());
      sender.complete({.opcode = opcode, .destination = {{a.lid}, receiver.qp.number(), 1}});
      receiver.next();
    };
    deliver(hca::Opcode::send_with_imm);  // whose immediate takes the index's place
    REQUIRE(report().empty());
    deliver(hca::Opcode::send);
  });
  REQUIRE(broken() == Rules{"wc-field-mismatch"});
  CHECK(finding("wc-field-mismatch").expected == "pkey_index 0x0");
}

CHECKED_TEST(any_card, "a completion must not keep what the caller's buffer held") {
  const WorkCompletion before{.length = 99, .flags = verbs::wc_flag::with_imm};
  run([&] {
    const Delivery deliver{*this};
    provider_a.on_poll = [&](verbs::Poll& poll, Completions&) { poll.before = {&before, 1}; };
    deliver();
    REQUIRE(report().empty());
    provider_a.on_poll = [&](verbs::Poll& poll, Completions& after) {
      poll.before = {&before, 1};
      after.at(0).flags |= before.flags;
    };
    deliver();
  });
  CHECK(broken() == Rules{"wc-field-stale"});
}

CHECKED_TEST(any_card, "a completion must come once, with its request's id") {
  struct Row {
    std::string words;
    std::function<void(verbs::Poll&, Completions&)> fault;
  };
  const std::vector<Row> rows{
      {"gave the id", [](verbs::Poll&, Completions& after) { ++after.at(0).id; }},
      {"no CQE owes", [](verbs::Poll&, Completions& after) { after.push_back(after.at(0)); }},
      {"did not find", [](verbs::Poll&, Completions& after) { after.clear(); }},
      {"failed with", [](verbs::Poll& poll, Completions& after) {
         after.clear();
         poll.result = -2;
       }}};
  run([&] {
    Delivery{*this}();
    REQUIRE(report().empty());
    for (const Row& row : rows) {
      const Delivery deliver{*this};
      provider_a.on_poll = row.fault;
      deliver();
      CHECK_THAT(report(), Catch::Contains(row.words));
    }
  });
  CHECK(broken().at(0) == "wc-sequence-wrong");
}

CHECKED_TEST(any_card, "a poll need not find a CQE that came while it ran") {
  run([&] {
    const Delivery deliver{*this};
    deliver.ends.a.post_receive(deliver.sink.whole());
    const std::uint64_t before = provider_a.checker->cqes_written();
    deliver.ends.b.complete({.local = {deliver.source.whole()}});
    sim::sleep_for(100us);
    REQUIRE(provider_a.checker->cqes_written() > before);
    provider_a.checker->polled({.cqn = deliver.ends.a.cq.number(), .cqes_before = before});
  });
  CHECK(report().empty());
}

CHECKED_TEST(any_card, "one completion retires the unsignalled sends before it") {
  run([&] {
    const Ends ends = connect({.capacity = {.send_requests = 8}});
    verbs::SendRequest write{.opcode = hca::Opcode::rdma_write,
                             .local = {a.patterned(64).whole()},
                             .remote = b.patterned(64).remote()};
    for (write.id = 1; write.id <= 300; ++write.id) {
      write.signaled = write.id % 5 == 0;
      ends.a.post(write);
      if (write.signaled) CHECK(ends.a.next().id == write.id);
    }
  });
  CHECK(report().empty());
}

CHECKED_TEST(any_card, "every request on a QP in error must be flushed") {
  const auto flush_three = [&] {
    const Ends ends = connect();
    const verbs::Sge sge = a.patterned(64).whole();
    for (const std::uint64_t id : {1, 2, 3}) ends.a.post_receive(sge, id);
    REQUIRE(ends.a.qp.modify({.state = hca::QpState::error}) == verbs::Errno::ok);
    for (int count = 0; count < 3; ++count) ends.a.next();
    sim::sleep_for(1ms);
    CHECK_FALSE(ends.a.cq.poll());
  };
  run([&] {
    flush_three();
    REQUIRE(report().empty());
    provider_a.on_poll = [](verbs::Poll&, Completions& after) {
      std::erase_if(after, [](const WorkCompletion& given) { return given.id == 3; });
    };
    flush_three();
  });
  CHECK(broken().at(0) == "flush-incomplete");
}

}  // namespace
}  // namespace hcasim::test
