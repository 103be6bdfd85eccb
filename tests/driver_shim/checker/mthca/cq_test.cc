#include "tests/driver_shim/checker/mthca/rig.h"

namespace hcasim::mthca::inspection::test {

TEST_CASE("mthca: a clean must take out its QP's CQEs, and keep the others") {
  Rig rig{GENERATE(Chip::tavor, Chip::arbel)};
  // The ring holds the CQEs of the QPs kept, dead and kept; then the two that are kept.
  const auto clean = [&](const std::function<void(host::VirtualAddress, hca::Qpn)>& fault) {
    rig.run([&] {
      const Ends kept = rig.open();
      verbs::Qp& dead = rig.a.context->create_qp({.send_cq = &kept.a.cq});
      rig.join(dead, Rig::make_end(rig.b).qp);
      for (const End& end : {kept.a, End{kept.a.cq, dead}, kept.a}) {
        rig.post_writes(end, 1);
        Rig::settle();
      }
      rig.provider_a.on_qp_destroyed = [&](hca::Qpn qpn) { fault(rig.cqe(kept.a.cq, 1), qpn); };
      REQUIRE(rig.a.context->destroy(dead) == verbs::Errno::ok);
    });
  };
  SECTION("rightly") {
    clean([](host::VirtualAddress, hca::Qpn) {});
    rig.check_clean();
  }
  SECTION("one stays") {
    clean([&](host::VirtualAddress cqe, hca::Qpn dead) { rig.set<Cqe::qpn>(cqe, dead); });
    rig.check_only("cq-clean-wrong", {"cqe.my_qpn"});
  }
  SECTION("another is altered") {
    clean([&](host::VirtualAddress cqe, hca::Qpn) { rig.set<Cqe::wqe>(cqe, 0); });
    rig.check_only("cq-clean-wrong", {"cqe.wqe"});
  }
  SECTION("another is given to the card") {
    clean([&](host::VirtualAddress cqe, hca::Qpn) { rig.set<Cqe::hardware_owns>(cqe, true); });
    rig.check_only("cq-owner-corrupt", {"cqe.owner"});
  }
}

TEST_CASE("mthca: a poll must give its CQE back, and say so") {
  const Chip chip = GENERATE(Chip::tavor, Chip::arbel);
  Rig rig{chip};
  const bool keeps_cqe = GENERATE(false, true);
  rig.run([&] {
    const End end = rig.open().a;
    const host::VirtualAddress record = rig.provider_a.cqs.at(end.cq.number()).spec.doorbell_record;
    if (!keeps_cqe) rig.set_in_doorbells<CqDoorbell::parameter>(1);
    rig.provider_a.on_poll = [&](verbs::Poll&, std::vector<verbs::WorkCompletion>& given) {
      if (given.empty()) return;
      if (keeps_cqe) rig.set<Cqe::hardware_owns>(rig.cqe(end.cq, 0), false);
      if (!keeps_cqe && chip == Chip::arbel) rig.set<DoorbellRecord::counter>(record, 0);
    };
    end.complete(rig.writes(1).front());
  });
  CHECK(rig.broken() == Rules{keeps_cqe ? "cq-owner-corrupt" : "cq-consumer-index-wrong"});
}

TEST_CASE("mthca: a resize must keep the pending CQEs, wherever the ring had got to") {
  Rig rig{GENERATE(Chip::tavor, Chip::arbel)};
  const int polled = GENERATE(0, 5, 6, 15);
  const bool loses_them = GENERATE(false, true);
  rig.run([&] {
    verbs::Cq& cq = rig.a.context->create_cq(7);
    const End end{cq, rig.a.context->create_qp({.send_cq = &cq})};
    rig.join(end.qp, Rig::make_end(rig.b).qp);
    for (int done = 0; done < polled; ++done) end.complete(rig.writes(1).front());
    rig.post_writes(end, 3);
    Rig::settle();
    rig.provider_a.on_cq_resized = [&](hca::Cqn) {
      for (std::uint32_t slot = 0; loses_them && slot < 32; ++slot) {
        rig.set<Cqe::qpn>(rig.cqe(cq, slot), hca::Qpn{0});
      }
    };
    REQUIRE(cq.resize(31) == verbs::Errno::ok);
    if (loses_them) return;
    rig.post_writes(end, 2);
    for (int left = 5; left > 0; --left) end.next();
  });
  if (loses_them) return rig.check_only("cq-clean-wrong", {"cqe.my_qpn"});
  rig.check_clean();
}

TEST_CASE("mthca: the flushes that software draws from one Tavor CQE break no rule") {
  Rig rig{GENERATE(Chip::tavor, Chip::arbel)};
  rig.run([&] {
    const End end = rig.open().a;
    for (int count = 0; count < 3; ++count) end.post_receive(rig.near.whole());
    std::vector<verbs::SendRequest> list = rig.writes(2);
    list.front().remote.rkey = hca::Key{0x1234};
    REQUIRE(end.qp.post_sends(list) == verbs::Errno::ok);
    rig.post_writes(end, 1);
    rig.post_writes(end, 2);
    Rig::settle();
    rig.post_writes(end, 2);
    for (int left = 10; left > 0; --left) REQUIRE(end.next().status != hca::Status::success);
    Rig::settle();
    REQUIRE_FALSE(end.cq.poll());
  });
  rig.check_clean();
}

TEST_CASE("mthca: an arm's doorbell and record must say what was asked") {
  const auto arm = [](Rig& rig, const std::function<void(const verbs::CqInfo&)>& prepare) {
    rig.run([&] {
      const End end = rig.open().a;
      end.cq.arm();
      rig.post_writes(end, 1);
      REQUIRE(end.cq.wait_for_event());
      end.next();
      prepare(rig.provider_a.cqs.at(end.cq.number()));
      end.cq.arm(true);
    });
  };
  SECTION("rightly") {
    Rig rig{GENERATE(Chip::tavor, Chip::arbel)};
    arm(rig, [](const verbs::CqInfo&) {});
    rig.check_clean();
  }
  SECTION("with Arbel's command on Tavor") {
    Rig rig{Chip::tavor};
    arm(rig, [&](const verbs::CqInfo&) {
      rig.set_in_doorbells<CqDoorbell::tavor_command>(TavorCqCommand::arm);
    });
    rig.check_only("cq-arm-invalid", {"doorbell.command"});
  }
  SECTION("with an old index") {
    Rig rig{Chip::arbel};
    arm(rig, [&](const verbs::CqInfo&) { rig.set_in_doorbells<CqDoorbell::parameter>(0); });
    rig.check_only("cq-arm-invalid", {"doorbell.parameter"});
  }
  SECTION("with another CQ in the record") {
    Rig rig{Chip::arbel};
    arm(rig, [&](const verbs::CqInfo& cq) {
      rig.provider_a.on_arm = [&rig, record = cq.arm_record.value()](verbs::Arm&) {
        rig.set<DoorbellRecord::number>(record, 0);
      };
    });
    rig.check_only("cq-arm-invalid", {"record.number"});
  }
}

}  // namespace hcasim::mthca::inspection::test
