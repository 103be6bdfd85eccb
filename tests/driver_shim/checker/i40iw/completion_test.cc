#include "driver_shim/i40iw/driver/driver.h"
#include "tests/driver_shim/checker/i40iw/faulty_x722.h"

namespace hcasim::i40iw::faulty {

TEST_CASE_METHOD(FaultyX722, "i40iw: the consumer index follows the poll") {
  const std::uint32_t index = GENERATE(0U, 1U, 2U);
  with_pair([&](const End& end) {
    provider_a.on_poll = [&](verbs::Poll&, std::vector<verbs::WorkCompletion>& after) {
      if (!after.empty()) set<CqShadow::consumer_index>(cq_shadow(), index);
    };
    end.complete(write());
  });
  index == 1 ? expect_silence() : expect_only("cq-consumer-index-wrong", {"shadow.consumer_index"});
}

TEST_CASE_METHOD(FaultyX722, "i40iw: a consumed CQE keeps its valid bit") {
  with_pair([&](const End& end) {
    provider_a.on_poll = [&](verbs::Poll&, std::vector<verbs::WorkCompletion>& after) {
      if (!after.empty()) set<Cqe::valid>(cq_entry(0), false);
    };
    end.complete(write());
  });
  expect_only("cq-owner-corrupt", {"valid"});
}

TEST_CASE_METHOD(FaultyX722, "i40iw: several flushes are drawn from one rewritten CQE") {
  with_pair([&](const End& end) {
    SendRequest doomed = write();
    doomed.local.front().lkey = hca::Key{0x7777'7700};
    for (const SendRequest& request : {doomed, write(2), write()}) end.post(request);
    CHECK(end.next().status == hca::Status::rem_access_err);
    CHECK(end.next().status == hca::Status::wr_flush_err);
    CHECK(end.next().status == hca::Status::wr_flush_err);
    CHECK(end.complete(write()).status == hca::Status::wr_flush_err);
  });
  expect_silence();
}

TEST_CASE_METHOD(FaultyX722, "i40iw: a poll may stop at a flush that has nothing to give") {
  with_pair([&](const End& end) {
    REQUIRE(end.qp.modify({.state = hca::QpState::error}) == verbs::Errno::ok);
    auto& kernel = dynamic_cast<driver::Driver&>(a.driver());
    for (int flush = 0; flush < 2; ++flush) {
      REQUIRE(kernel.flush_again(end.qp.number(), hca::WorkQueue::send) == verbs::Errno::ok);
      sim::sleep_for(1ms);
    }
    for (const std::uint32_t consumed : {1U, 2U}) {
      set<CqShadow::consumer_index>(cq_shadow(), consumed);
      provider_a.checker->polled({.cqn = end.cq.number()});
    }
  });
  expect_silence();
}

TEST_CASE_METHOD(FaultyX722, "i40iw: a clean takes the context from its QP's CQEs alone") {
  with_pair([&](const End& end) {
    verbs::Qp& other = a.context->create_qp({.send_cq = &end.cq});
    join(other, make_end(b).qp);
    end.post(write());
    sim::sleep_for(1ms);
    REQUIRE(other.post_send(write()) == verbs::Errno::ok);
    sim::sleep_for(1ms);
    const auto reset = [&] {
      REQUIRE(other.modify({.state = hca::QpState::reset}) == verbs::Errno::ok);
    };
    SECTION("as it should") {
      reset();
      expect_silence();
    }
    SECTION("one is left live") {
      provider_a.on_qp_reset = [&](hca::Qpn) { set<Cqe::context>(cq_entry(1), 8); };
      reset();
      expect_only("cq-clean-wrong", {"context"});
    }
    SECTION("another QP's is lost") {
      provider_a.on_qp_reset = [&](hca::Qpn) { set<Cqe::context>(cq_entry(0), 0); };
      reset();
      expect_only("cq-clean-wrong", {"context"});
    }
  });
}

TEST_CASE_METHOD(FaultyX722, "i40iw: the arm word and the doorbell say what was asked") {
  with_pair([&](const End& end) {
    const auto mute = [&] {
      provider_a.on_doorbell = [](FaultyProvider::Doorbell& doorbell) { doorbell.bytes.clear(); };
    };
    SECTION("an armed CQ need not be rung") {
      end.cq.arm(true);
      end.cq.arm(false);
      mute();
      end.cq.arm(true);
      expect_silence();
    }
    SECTION("no doorbell") {
      end.cq.arm(true);
      mute();
      end.cq.arm(false);
      expect_only("cq-arm-invalid");
    }
    SECTION("the wrong kind") {
      const bool solicited = GENERATE(false, true);
      provider_a.on_arm = [&](verbs::Arm&) { set<CqShadow::arm_any>(cq_shadow(), solicited); };
      end.cq.arm(solicited);
      expect_only("cq-arm-invalid", {"shadow.arm_any"});
    }
    SECTION("a sequence number that stands still") {
      provider_a.on_arm = [&](verbs::Arm&) { set<CqShadow::arm_sequence>(cq_shadow(), 0); };
      end.cq.arm(false);
      expect_only("cq-arm-invalid", {"shadow.arm_sequence"});
    }
  });
}

}  // namespace hcasim::i40iw::faulty
