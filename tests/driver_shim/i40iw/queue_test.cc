// Rings, flushes and the life of a QP.
#include "sim/random.h"
#include "tests/driver_shim/i40iw/rig.h"

namespace hcasim::i40iw::test {
namespace {

// Sends of every shape in random batches. Returns when the last receive completed.
Time exchange_shapes(Rig& rig, std::uint32_t batches) {
  Time last{};
  rig.run([&] {
    const Ends ends = rig.connect({.capacity = {8, 8, 3, 3, 48}});
    // Its top bits are set, so a second quantum that is left over looks valid on the next lap.
    const Region data = rig.a.patterned(64, all_rights, 180);
    const Region room = rig.b.patterned(8 * 64);
    sim::Random random{1, 0};
    for (std::uint32_t batch = 0; batch < batches; ++batch) {
      std::vector<SendRequest> list(1 + random.below(7));
      for (std::size_t n = 0; n < list.size(); ++n) {
        list[n].id = n;
        list[n].inline_data = random.chance(0.5);
        list[n].signaled = n + 1 == list.size();
        for (std::uint64_t left = random.below(4); left != 0; --left) {
          const auto length = static_cast<std::uint32_t>(1 + random.below(16));
          list[n].local.push_back(data.sge(total_length(list[n].local), length));
        }
        REQUIRE(ends.b.qp.post_receive({n, {room.sge(64 * n, 5), room.sge(64 * n + 5, 59)}}) ==
                Errno::ok);
      }
      const sim::WorkId work = ends.a.qp.next_work(static_cast<std::uint32_t>(list.size() - 1));
      REQUIRE(ends.a.qp.post_sends(list) == Errno::ok);
      for (const SendRequest& request : list) {
        const Completion received = ends.b.next();
        REQUIRE(received.id == request.id);
        REQUIRE(received.length == total_length(request.local));
        REQUIRE(rig.b.read(room.address + 64 * request.id, received.length) ==
                rig.a.read(data.address, received.length));
        last = received.visible_at;
      }
      REQUIRE(ends.a.next().work == work);
    }
    CHECK(ends.a.qp.send_room() == ends.a.qp.capacity().send_requests);
  });
  return last;
}

TEST_CASE_METHOD(Rig, "WQEs of one and two quanta go round every ring several times") {
  exchange_shapes(*this, 400);
}

TEST_CASE("skipping an X722's idle cycles changes nothing") {
  const auto run_in = [](sim::Scheduler::Mode mode) {
    Rig rig{mode};
    return exchange_shapes(rig, 5);
  };
  CHECK(run_in(sim::Scheduler::Mode::every_cycle) ==
        run_in(sim::Scheduler::Mode::skip_idle_cycles));
}

TEST_CASE_METHOD(Rig, "one CQE flushes a queue, and its code lands on the oldest request") {
  run([&] {
    const Ends ends = connect();
    const Region data = a.patterned(8);
    for (std::uint64_t id = 10; id < 13; ++id) ends.a.post_receive(data.whole(), id);
    const std::array list{SendRequest{.id = 1, .opcode = Opcode::rdma_write, .signaled = false},
                          SendRequest{.id = 2, .local = {data.sge(0, 4), data.sge(4, 5)}},
                          SendRequest{.id = 3, .signaled = false}};
    REQUIRE(ends.a.qp.post_sends(list) == Errno::ok);
    sim::sleep_for(1ms);
    CHECK(raw_cqe(a, ends.a.cq, 1).back() != 0);
    CHECK(raw_cqe(a, ends.a.cq, 2).back() == 0);

    std::map<std::uint64_t, Status> statuses;
    while (const auto completion = ends.a.cq.poll()) statuses[completion->id] = completion->status;
    constexpr Status flushed = Status::wr_flush_err;
    CHECK(statuses == std::map<std::uint64_t, Status>{{1, Status::rem_access_err},
                                                      {2, flushed},
                                                      {3, flushed},
                                                      {10, flushed},
                                                      {11, flushed},
                                                      {12, flushed}});
  });
}

TEST_CASE_METHOD(Rig, "whatever is posted to a QP in error is flushed, once") {
  run([&] {
    const Ends ends = connect();
    REQUIRE(ends.a.qp.modify({.state = QpState::error}) == Errno::ok);
    for (std::uint64_t id = 0; id < 6; id += 2) {
      ends.a.post({.id = id});
      ends.a.post({.id = id + 1});
      CHECK(ends.a.next().id == id);
      CHECK(ends.a.next().id == id + 1);
      ends.a.post_receive({}, id);
      CHECK(ends.a.next().status == Status::wr_flush_err);
    }
    CHECK(!ends.a.cq.wait(WaitMode::poll, sim::now() + 1ms));
  });
}

TEST_CASE_METHOD(Rig, "a CQ of any size holds what was asked for, and then overruns") {
  run([&] {
    Cq& cq = a.context->create_cq(5);
    const End a_end{cq, a.context->create_qp({.send_cq = &cq})};
    join(a_end.qp, make_end(b).qp);
    const auto fill = [&] {
      for (int n = 0; n < 5; ++n) a_end.post({.opcode = Opcode::nop});
      sim::sleep_for(100us);
    };
    for (int lap = 0; lap < 4; ++lap) {
      fill();
      for (int n = 0; n < 5; ++n) REQUIRE(cq.poll());
    }
    fill();
    CHECK(!a.event());
    a_end.post({.opcode = Opcode::nop});
    CHECK(a.event().value().type == EventType::cq_err);
    CHECK(at_a.at(0).get<Aeqe::code>() == AeCode::cq_operation_error);
  });
}

TEST_CASE_METHOD(Rig, "an idle queue's shadow tail is where the next WQE goes, from the start") {
  run([&] {
    const Ends ends = connect();
    const QpSpec& spec = spec_of(ends.a.qp);
    for (std::uint64_t next = 1; next < 4; ++next) {
      CHECK(words_of(a.read(spec.buffer + shadow_offset(spec), 8)) == WordList{next});
      ends.a.complete({.opcode = Opcode::nop});
    }
  });
}

TEST_CASE_METHOD(Rig, "a CQ armed through its shadow area raises one event") {
  run([&] {
    const Ends ends = connect();
    for (int round = 0; round < 1100; ++round) {  // more than the CEQ holds
      ends.a.cq.arm();
      ends.a.post({.opcode = Opcode::nop});
      REQUIRE(ends.a.cq.wait_for_event(sim::now() + 1ms));
      REQUIRE(ends.a.cq.poll());
    }
    ends.a.complete({.opcode = Opcode::nop});
    CHECK(!ends.a.cq.wait_for_event(sim::now() + 1ms));
  });
}

TEST_CASE_METHOD(Rig, "only a connection takes a QP to RTS, and only RESET takes it back") {
  run([&] {
    const End idle = make_end(a);
    CHECK(idle.qp.modify({.state = QpState::rtr}) == Errno::ok);
    CHECK(idle.qp.modify({.state = QpState::rts}) == Errno::einval);
    CHECK(idle.state() == QpState::rtr);

    const Ends ends = connect();
    CHECK(ends.a.state() == QpState::rts);
    CHECK(ends.a.qp.modify({.state = QpState::init}) == Errno::einval);
    ends.b.post_receive({});
    CHECK(ends.a.qp.modify({.state = QpState::sqd}) == Errno::ok);
    CHECK(ends.b.next().status == Status::wr_flush_err);
    CHECK(ends.b.qp.modify({.state = QpState::sqd}) == Errno::ok);
    CHECK(ends.b.state() == QpState::error);
    CHECK(ends.b.qp.modify({.state = QpState::init}) == Errno::einval);

    CHECK(ends.b.qp.modify({.state = QpState::reset}) == Errno::ok);
    CHECK(ends.b.qp.modify({.state = QpState::init}) == Errno::ok);
    join(ends.b.qp, idle.qp);
    idle.post_receive({}, 7);
    CHECK(ends.b.complete({}).status == Status::success);
    CHECK(idle.next().id == 7);
  });
}

TEST_CASE_METHOD(Rig, "the provider refuses what the X722 lacks") {
  run([&] {
    const Ends ends = connect();
    const Sge data = a.patterned(64).whole();
    const auto post = [&](const SendRequest& request) { return ends.a.qp.post_send(request); };
    CHECK(post({.opcode = Opcode::send_with_imm}) == Errno::einval);
    CHECK(post({.opcode = Opcode::fetch_add}) == Errno::einval);
    CHECK(post({.opcode = Opcode::rdma_read, .local = {data, data}}) == Errno::enomem);
    CHECK(post({.local = {data}, .inline_data = true}) == Errno::enomem);
    CHECK(post({.local = {data}, .invalidate_sink = true}) == Errno::einval);
    CHECK(post({.opcode = Opcode::fast_reg, .fast_reg = {.log_page_size = 16}}) == Errno::einval);
    CHECK_THROWS_AS(make_end(a, {.service = Service::ud}), Error);
    CHECK_THROWS_AS(a.context->create_srq(), Error);

    const DeviceAttributes& device = a.context->attributes();
    const presets::Abilities& promised = presets::x722().abilities;
    CHECK(device.max_qp == promised.max_queue_pairs);
    CHECK(device.max_mr == promised.max_keys);
    CHECK(make_end(a, {.capacity = {device.max_qp_wr, 1, 3}}).qp.capacity().send_requests ==
          promised.max_queue_depth);
  });
}

}  // namespace
}  // namespace hcasim::i40iw::test
