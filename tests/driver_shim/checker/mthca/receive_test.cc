#include "tests/driver_shim/checker/mthca/rig.h"

namespace hcasim::mthca::inspection::test {
namespace {

// Posts two receives, and changes a field of one of them before the second post returns.
template <typename F>
void receive_with_field(Rig& rig, std::uint32_t slot, std::uint32_t offset,
                        typename F::Type value) {
  rig.run([&] {
    const End end = Rig::make_end(rig.a);
    end.post_receive(rig.near.whole());
    rig.provider_a.on_post = [&](verbs::Post&) {
      rig.set<F>(rig.receive_wqe(end, slot) + offset, value);
    };
    end.post_receive(rig.near.whole());
  });
}

}  // namespace

TEST_CASE("mthca: a late link is found at the post, and only on Tavor") {
  const Chip chip = GENERATE(Chip::tavor, Chip::arbel);
  const auto linking = GENERATE(presets::ReceiveLinking::late, presets::ReceiveLinking::prelinked);
  const bool is_shared = GENERATE(false, true);
  Rig rig{chip, linking};
  rig.run([&] {
    if (is_shared) return rig.post_to(rig.a.context->create_srq(), 2);
    Rig::make_end(rig.a).post_receive(rig.near.whole());
  });
  if (chip == Chip::arbel || linking != presets::ReceiveLinking::late) return rig.check_clean();
  rig.check_only("tavor-recv-unlinked", {"next.nda", "next.valid"});
  CHECK(rig.finding("tavor-recv-unlinked").srq.has_value() == is_shared);
}

TEST_CASE("mthca: a receive's link must lead to the next slot, and give its size") {
  const Chip chip = GENERATE(Chip::tavor, Chip::arbel);
  Rig rig{chip};
  SECTION("another slot") {
    receive_with_field<NextSegment::next_block>(rig, 1, 0, 5);
    rig.check_only("wqe-chain-broken", {"next.nda"});
  }
  SECTION("too small") {
    receive_with_field<NextSegment::next_units>(rig, 0, 0, 1);
    rig.check_only(chip == Chip::tavor ? "wqe-chain-broken" : "wqe-size-invalid", {"next.size"});
  }
}

TEST_CASE("mthca: a short list needs its mark on Arbel, and ends by its size on Tavor") {
  const Chip chip = GENERATE(Chip::tavor, Chip::arbel);
  Rig rig{chip};
  receive_with_field<DataSegment::lkey>(rig, 1, 32, rig.near.key);
  if (chip == Chip::tavor) return rig.check_clean();
  rig.check_only("recv-list-unterminated", {"data[1].lkey"});
}

TEST_CASE("mthca: Tavor's count of 256 is written as 0") {
  Rig rig{Chip::tavor};
  const auto post = [&](std::size_t count, const std::function<void(std::uint32_t)>& prepare) {
    rig.run([&] {
      verbs::Srq& srq = rig.a.context->create_srq({.capacity = 600});
      REQUIRE(raw(srq.number()) % 2 == 0);
      prepare(raw(srq.number()));
      rig.post_to(srq, count);
    });
  };
  SECTION("rightly") {
    post(GENERATE(255, 256, 257, 512), [](std::uint32_t) {});
    rig.check_clean();
  }
  SECTION("spilling into the number") {
    post(256, [&](std::uint32_t srqn) { rig.set_in_doorbells<ReceiveDoorbell::number>(srqn | 1); });
    rig.check_only("doorbell-count-wrong", {"doorbell.number"});
  }
  SECTION("as 255") {
    post(256, [&](std::uint32_t) { rig.set_in_doorbells<ReceiveDoorbell::count>(255); });
    rig.check_only("doorbell-count-wrong", {"doorbell.count"});
  }
}

TEST_CASE("mthca: an SRQ whose WQEs are freed out of order, or by a clean, breaks no rule") {
  Rig rig{GENERATE(Chip::tavor, Chip::arbel)};
  rig.run([&] {
    verbs::Srq& srq = rig.a.context->create_srq({.capacity = 3});
    const Ends first = rig.open({.srq = &srq});
    const Ends second = rig.open({.srq = &srq});
    for (int round = 0; round < 7; ++round) {
      rig.post_to(srq, 2);
      rig.deliver(first);
      rig.deliver(second);
      second.a.next();
      first.a.next();
    }
    rig.post_to(srq, 3);
    rig.deliver(first);
    REQUIRE(rig.a.context->destroy(first.a.qp) == verbs::Errno::ok);
    rig.post_to(srq, 1);
  });
  rig.check_clean();
}

TEST_CASE("mthca: a clean must leave the SRQ's list whole") {
  Rig rig{GENERATE(Chip::tavor, Chip::arbel)};
  // WQEs 0 and 1 are posted, and 2 to 7 are free.
  const auto link = GENERATE(
      table<std::uint32_t, std::uint32_t>({{7, 1}, {7, 4}, {4, 2}, {4, 0}, {4, 100}, {0, 5}}));
  rig.run([&] {
    verbs::Srq& srq = rig.a.context->create_srq({.capacity = 7, .sges = 1});
    const End end = Rig::make_end(rig.a, {.srq = &srq});
    rig.post_to(srq, 2);
    rig.provider_a.on_qp_destroyed = [&](hca::Qpn) {
      rig.set<NextSegment::next_block>(rig.shared_wqe(srq, std::get<0>(link)), std::get<1>(link));
      rig.set<NextSegment::linked>(rig.shared_wqe(srq, std::get<0>(link)), true);
    };
    REQUIRE(rig.a.context->destroy(end.qp) == verbs::Errno::ok);
  });
  rig.check_only("srq-list-corrupt", {"next.nda"});
  CHECK(rig.finding("srq-list-corrupt").wqe == std::get<0>(link));
}

}  // namespace hcasim::mthca::inspection::test
