#include "tests/driver_shim/checker/mlx4/rig.h"

namespace hcasim::test::connectx3 {
namespace {

using Fault = std::function<void(Rig&)>;

Fault index_is(std::uint32_t index) {
  return [index](Rig& rig) {
    rig.set<CqDoorbellRecord::consumer_index>(rig.cq().doorbell_record, index);
  };
}

Fault owner_is(std::uint32_t slot, bool owner) {
  return [slot, owner](Rig& rig) { rig.set<Cqe::owner>(rig.cqe(slot), owner); };
}

TEST_CASE("mlx4: a poll publishes its index, and leaves the owner bit alone") {
  const auto second_poll = [](const Fault& fault) {
    return verdict([&](Rig& rig) {
      rig.complete_writes(1);
      rig.provider.on_poll = [&](verbs::Poll&, auto&) { fault(rig); };
      rig.complete_writes(1);
    });
  };
  CHECK(second_poll(index_is(1)) == Rules{"cq-consumer-index-wrong"});
  CHECK(second_poll(index_is(3)) == Rules{"cq-consumer-index-wrong"});
  CHECK(second_poll(index_is(2)).empty());
  CHECK(second_poll(owner_is(1, true)) == Rules{"cq-owner-corrupt cqe.owner"});
}

TEST_CASE("mlx4: a resize moves the pending CQEs, with the new ring's owner bits") {
  const auto doubled = [](const Fault& fault) {
    return verdict([&](Rig& rig) {
      REQUIRE(rig.ends.a.cq.resize(7) == Errno::ok);  // its mark is CQE 0
      rig.complete_writes(8);
      rig.leave_unpolled(2);
      rig.provider.on_cq_resized = [&](hca::Cqn) { fault(rig); };
      REQUIRE(rig.ends.a.cq.resize(15) == Errno::ok);
    });
  };
  CHECK(doubled(owner_is(11, true)) == Rules{"cq-owner-corrupt cqe.owner"});
  CHECK(doubled(owner_is(11, false)).empty());
  CHECK(doubled(index_is(9)) == Rules{"cq-consumer-index-wrong"});
  CHECK(doubled([](Rig& rig) { rig.set<Cqe::wqe_counter>(rig.cqe(10), 0); }) ==
        Rules{"cq-clean-wrong"});
}

TEST_CASE("mlx4: a clean takes out its QP's CQEs") {
  const auto reset = [](const Fault& fault) {
    return verdict([&](Rig& rig) {
      rig.leave_unpolled(2);
      rig.provider.on_qp_reset = [&](hca::Qpn) { fault(rig); };
      rig.move_to(hca::QpState::reset);
    });
  };
  CHECK(reset(index_is(1)) == Rules{"cq-clean-wrong cqe.qpn"});
  CHECK(reset(index_is(2)).empty());
}

TEST_CASE("mlx4: an arm doorbell agrees with the request, the CQ and the record") {
  const auto flip = [](std::size_t byte, std::uint8_t bits) {
    return verdict([&](Rig& rig) {
      rig.complete_writes(2);
      rig.provider.on_doorbell = [&](FaultyProvider::Doorbell& rung) { rung.bytes[byte] ^= bits; };
      rig.ends.a.cq.arm();
    });
  };
  CHECK(flip(0, 0x20) == Rules{"cq-arm-invalid doorbell.sequence"});
  CHECK(flip(0, 0x03) == Rules{"cq-arm-invalid doorbell.command"});
  CHECK(flip(3, 0x01) == Rules{"cq-arm-invalid doorbell.cqn"});
  CHECK(flip(7, 0x01) == Rules{"cq-arm-invalid doorbell.index"});
  CHECK(flip(7, 0).empty());
  CHECK(verdict([](Rig& rig) {
          rig.provider.on_arm = [&](verbs::Arm&) {
            rig.set<CqDoorbellRecord::arm_index>(rig.cq().doorbell_record, 5);
          };
          rig.ends.a.cq.arm();
        }) == Rules{"cq-arm-invalid record.index"});
}

}  // namespace
}  // namespace hcasim::test::connectx3
