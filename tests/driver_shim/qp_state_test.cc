#include "tests/support/card_test.h"

namespace hcasim::test {
namespace {

using namespace verbs;

constexpr ConnectionSettings few_reads{.max_rd_atomic = 4, .max_dest_rd_atomic = 4};

BENCH_TEST(infiniband, "a query gives back the attributes that were set") {
  run([&] {
    Qp& qp = make_end(a).qp;
    QpAttributes change = ready_to_receive(Service::rc, few_reads, {b.lid, Qpn{0x99}, 0x7f12'3456});
    change.path = Path{
        .dlid = b.lid, .service_level = 5, .grh = GlobalRoute{gid_of(b.lid), 0xabcde, 0, 3, 0x20}};
    REQUIRE(qp.modify(change) == Errno::ok);
    REQUIRE(qp.modify(ready_to_send(Service::rc, {.timeout = 9, .max_rd_atomic = 3})) == Errno::ok);
    const QpAttributes found = *qp.query();
    CHECK(found.state == QpState::rts);
    CHECK(found.path == change.path);
    CHECK(found.dest_qpn == Qpn{0x99});
    CHECK(found.rq_psn == 0x12'3456U);
    CHECK(found.timeout == 9);
    CHECK(found.max_rd_atomic == 4);
    CHECK(found.port == first_port);
    CHECK(found.pkey_index == 0);
    CHECK(found.migration_state == MigrationState::migrated);
  });
}

BENCH_TEST(infiniband, "a modification is refused with Linux's errno, and changes nothing") {
  run([&] {
    Qp& qp = make_end(a).qp;
    const auto connect_with = [&](auto spoil) {
      QpAttributes change = ready_to_receive(Service::rc, few_reads, {b.lid, Qpn{0x99}});
      spoil(change);
      return qp.modify(change);
    };
    CHECK(connect_with([](QpAttributes& c) { c.min_rnr_timer.reset(); }) == Errno::einval);
    CHECK(connect_with([](QpAttributes& c) { c.qkey = 1; }) == Errno::einval);
    CHECK(connect_with([](QpAttributes& c) { c.pkey_index = 128; }) == Errno::einval);
    CHECK(connect_with([](QpAttributes& c) { c.path->port = 2; }) == Errno::einval);
    CHECK(connect_with([](QpAttributes& c) { c.max_dest_rd_atomic = 17; }) == Errno::einval);
    CHECK(connect_with([](QpAttributes& c) { c.current_state = QpState::init; }) == Errno::einval);
    CHECK(connect_with([](QpAttributes& c) { c.path->grh = {.sgid_index = 1}; }) == Errno::enodata);
    CHECK(connect_with([](QpAttributes& c) { c.path->grh = {.sgid_index = 255}; }) ==
          Errno::einval);
    CHECK(qp.modify(ready_to_send(Service::rc, {})) == Errno::einval);
    CHECK(qp.modify({.port = 2}) == Errno::einval);
    CHECK(qp.query()->state == QpState::init);

    REQUIRE(qp.modify({.state = QpState::reset}) == Errno::ok);
    CHECK(qp.modify({.state = QpState::error}) == Errno::einval);
    CHECK(qp.modify({.state = QpState::init, .access = Access::none}) == Errno::einval);
  });
}

BENCH_TEST(infiniband, "a draining send queue finishes what it began, and holds the rest") {
  run([&] {
    const Ends ends = connect();
    const Region source = a.patterned(4 * MiB);
    const Region sink = b.context->make_region(4 * MiB, all_rights);
    const SendRequest write{
        .opcode = Opcode::rdma_write, .local = {source.whole()}, .remote = sink.remote()};
    ends.a.post(write);
    sim::sleep_for(std::chrono::microseconds{10});
    REQUIRE(ends.a.qp.modify({.state = QpState::sqd, .notify_drained = true}) == Errno::ok);
    CHECK(ends.a.qp.query()->draining);
    ends.a.post(write);
    CHECK(ends.a.next().status == Status::success);
    const AsyncEvent event = a.event().value();
    CHECK(event.type == EventType::sq_drained);
    CHECK(event.qpn == ends.a.qp.number());
    CHECK_FALSE(ends.a.qp.query()->draining);
    CHECK_FALSE(ends.a.cq.wait(WaitMode::poll, sim::now() + std::chrono::milliseconds{5}));

    REQUIRE(ends.a.qp.modify({.timeout = 12, .retry_count = 2}) == Errno::ok);
    REQUIRE(ends.a.qp.modify({.state = QpState::rts}) == Errno::ok);
    CHECK(ends.a.next().status == Status::success);
    CHECK(ends.a.qp.query()->retry_count == 2);
  });
}

BENCH_TEST(infiniband, "a UC QP whose send fails can be told to go on") {
  run([&] {
    const Ends ends = connect({.service = Service::uc});
    const Region source = a.patterned(8);
    ends.b.post_receive(b.context->make_region(8).whole());
    CHECK(ends.a.complete({.local = {{0, 8, Key{0x5500}}}}).status == Status::loc_prot_err);
    REQUIRE(ends.a.qp.modify({.state = QpState::rts, .current_state = QpState::sq_error}) ==
            Errno::ok);
    CHECK(ends.a.complete({.local = {source.whole()}}).status == Status::success);
    CHECK(ends.b.next().status == Status::success);
  });
}

BENCH_TEST(infiniband, "two QPs of one card talk with nothing on the wire") {
  const Service service = GENERATE(Service::rc, Service::uc);
  const bool by_gid = GENERATE(false, true);
  record_packets();
  run([&] {
    const Ends ends{make_end(a, {.service = service}), make_end(a, {.service = service})};
    for (const auto& [own, peer] : {std::pair{&ends.a, &ends.b}, std::pair{&ends.b, &ends.a}}) {
      QpAttributes change = ready_to_receive(service, few_reads, {a.lid, peer->qp.number()});
      if (by_gid) change.path = Path{.grh = GlobalRoute{gid_of(a.lid)}};
      REQUIRE(own->qp.modify(change) == Errno::ok);
      REQUIRE(own->qp.modify(ready_to_send(service, few_reads)) == Errno::ok);
    }
    const Region source = a.patterned(100'000);
    const Region sink = a.context->make_region(100'000);
    ends.b.post_receive(sink.whole());
    CHECK(ends.a.complete({.local = {source.whole()}}).status == Status::success);
    CHECK(ends.b.next().length == 100'000);
    CHECK(a.read(sink) == a.read(source));
  });
  CHECK(packets.empty());
}

}  // namespace
}  // namespace hcasim::test
