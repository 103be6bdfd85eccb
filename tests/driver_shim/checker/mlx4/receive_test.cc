#include "tests/driver_shim/checker/mlx4/rig.h"

namespace hcasim::test::connectx3 {
namespace {

TEST_CASE("mlx4: a short scatter list ends with the terminator, and what follows it is ignored") {
  const auto spoil_entry = [](std::uint32_t entry) {
    return verdict([&](Rig& rig) {
      rig.posts_set<DataSegment::lkey>(rig.receive_slot(0) + entry * DataSegment::size,
                                       hca::Key{7});
      rig.ends.a.post_receive(rig.local.whole());
    });
  };
  CHECK(spoil_entry(1) == Rules{"recv-list-unterminated data[1].lkey"});
  CHECK(spoil_entry(2).empty());
}

TEST_CASE("mlx4: a receive queue's record counts its posts") {
  const auto second_record = [](std::uint32_t value) {
    return verdict([&](Rig& rig) {
      rig.ends.a.post_receive(rig.local.whole());
      rig.posts_set<ControlWord::value>(rig.qp().doorbell_record, value);
      rig.ends.a.post_receive(rig.local.whole());
    });
  };
  CHECK(second_record(0) == Rules{"doorbell-record-invalid"});
  CHECK(second_record(1) == Rules{"doorbell-missing"});
  CHECK(second_record(2).empty());
  CHECK(second_record(3) == Rules{"doorbell-count-wrong"});
  CHECK(second_record(0x10002) == Rules{"doorbell-count-wrong"});
}

TEST_CASE("mlx4: an SRQ's links lead to free slots, but for the last") {
  const auto link = [](std::uint32_t from, std::uint16_t to) {
    return verdict([&](Rig& rig) {
      verbs::Srq& srq = rig.bench.a.context->create_srq({.capacity = 3});
      const verbs::SrqSpec& spec = rig.provider.srqs.at(srq.number()).spec;
      rig.set<SrqLinkSegment::next_index>(spec.buffer + from * spec.ring.stride(), to);
      for (int i = 0; i < 3; ++i) REQUIRE(srq.post_receive({0, {rig.local.whole()}}) == Errno::ok);
    });
  };
  const Rules wrong{"srq-list-corrupt link.next_index"};
  CHECK(link(2, 0) == wrong);
  CHECK(link(2, 4) == wrong);
  CHECK(link(3, 4).empty());
}

TEST_CASE("mlx4: a clean gives an SRQ its slots back") {
  const auto destroy_with_unpolled = [](std::uint16_t tail_link) {
    return verdict([&](Rig& rig) {
      verbs::Srq& srq = rig.bench.a.context->create_srq({.capacity = 3});
      const End shared = Bench::make_end(rig.bench.a, {.srq = &srq});
      const End peer = Bench::make_end(rig.bench.b);
      rig.bench.join(shared.qp, peer.qp);
      REQUIRE(srq.post_receive({0, {rig.local.whole()}}) == Errno::ok);
      peer.complete({.local = {rig.remote.sge(0, 8)}});
      rig.leave_unpolled(0);
      const verbs::SrqSpec& spec = rig.provider.srqs.at(srq.number()).spec;
      rig.provider.on_qp_destroyed = [&](hca::Qpn) {
        rig.set<SrqLinkSegment::next_index>(spec.buffer + 3 * spec.ring.stride(), tail_link);
      };
      REQUIRE(rig.bench.a.context->destroy(shared.qp) == Errno::ok);
    });
  };
  CHECK(destroy_with_unpolled(1) == Rules{"srq-list-corrupt link.next_index"});
  CHECK(destroy_with_unpolled(0).empty());
}

}  // namespace
}  // namespace hcasim::test::connectx3
