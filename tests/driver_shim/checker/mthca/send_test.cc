#include "tests/driver_shim/checker/mthca/rig.h"

namespace hcasim::mthca::inspection::test {
namespace {

// Posts that many writes after a sound one, with whatever fault `prepare` sets up.
void post_with_fault(Rig& rig, std::size_t count, const std::function<void(const End&)>& prepare) {
  rig.run([&] {
    const Ends ends = rig.open({.capacity = {.send_requests = 512}});
    rig.post_writes(ends.a, 1);
    prepare(ends.a);
    rig.post_writes(ends.a, count);
  });
}

template <typename F>
void post_with_field(Rig& rig, std::uint32_t slot, std::uint32_t offset, typename F::Type value) {
  post_with_fault(rig, 2, [&](const End& end) {
    rig.provider_a.on_post = [&rig, address = rig.send_wqe(end, slot) + offset,
                              value](verbs::Post&) { rig.set<F>(address, value); };
  });
}

}  // namespace

TEST_CASE("mthca: lists of any length, laps of the ring and resets break no rule") {
  Rig rig{GENERATE(Chip::tavor, Chip::arbel)};
  rig.run([&] {
    const Ends ends = rig.open({.capacity = {.send_requests = 512}});
    for (const std::size_t count : {1, 255, 256, 257, 512, 3}) {
      rig.post_writes(ends.a, count);
      for (std::size_t done = 0; done < count; ++done) REQUIRE(ends.a.next().id == done);
    }
    REQUIRE(ends.a.qp.modify({.state = hca::QpState::reset}) == verbs::Errno::ok);
    rig.post_writes(ends.a, 2);
  });
  rig.check_clean();
}

TEST_CASE("mthca: a send link that does not lead to the next WQE breaks the chain") {
  Rig rig{GENERATE(Chip::tavor, Chip::arbel)};
  SECTION("no size") {
    post_with_field<NextSegment::next_units>(rig, GENERATE(0, 1), 0, 0);
    rig.check_only("wqe-chain-broken", {"next.size"});
  }
  SECTION("another address") {
    post_with_field<NextSegment::next_block>(rig, 1, 0, 0);
    rig.check_only("wqe-chain-broken", {"next.nda"});
  }
  SECTION("no DBD before a doorbell") {
    post_with_field<NextSegment::next_has_doorbell>(rig, 0, 0, false);
    rig.check_only("wqe-chain-broken", {"next.dbd"});
  }
  SECTION("another opcode than the doorbell's and the request's") {
    post_with_field<NextSegment::next_opcode>(rig, 0, 0, WqeOpcode::send);
    rig.check_only("wqe-chain-broken", {"next.opcode"});
  }
}

TEST_CASE("mthca: an old size in the last WQE is wrong on Tavor, and not on Arbel") {
  const Chip chip = GENERATE(Chip::tavor, Chip::arbel);
  Rig rig{chip};
  post_with_field<NextSegment::next_units>(rig, 2, 0, 3);
  if (chip == Chip::tavor) return rig.check_only("wqe-chain-broken", {"next.size"});
  rig.check_clean();
}

TEST_CASE("mthca: the last WQE before a reset must not be linked to the first after it") {
  Rig rig{GENERATE(Chip::tavor, Chip::arbel)};
  post_with_fault(rig, 1, [&](const End& end) {
    rig.post_writes(end, 4);
    REQUIRE(end.qp.modify({.state = hca::QpState::reset}) == verbs::Errno::ok);
    rig.provider_a.on_post = [&rig, last = rig.send_wqe(end, 4)](verbs::Post&) {
      rig.set<NextSegment::next_units>(last, 3);
    };
  });
  rig.check_only("wqe-chain-broken", {"next.size"});
  CHECK(rig.finding("wqe-chain-broken").wqe == 4);
}

TEST_CASE("mthca: a send doorbell must describe the first new WQE") {
  using D = SendDoorbell;
  const Chip chip = GENERATE(Chip::tavor, Chip::arbel);
  Rig rig{chip};
  SECTION("its QP") {
    post_with_fault(rig, 2, [&](const End&) { rig.set_in_doorbells<D::qpn>(hca::Qpn{7}); });
    rig.check_only("doorbell-wqe-mismatch", {"doorbell.number"});
  }
  SECTION("its place") {
    post_with_fault(rig, 2, [&](const End&) {
      if (chip == Chip::tavor) rig.set_in_doorbells<D::tavor_block>(0);
      if (chip == Chip::arbel) rig.set_in_doorbells<D::arbel_counter>(2);
    });
    rig.check_only("doorbell-wqe-mismatch",
                   {chip == Chip::tavor ? "doorbell.nda" : "doorbell.counter"});
  }
  SECTION("its fence") {
    post_with_fault(rig, 2, [&](const End&) { rig.set_in_doorbells<D::fence>(true); });
    CHECK(marked_in(rig.finding("doorbell-wqe-mismatch")) == Names{"doorbell.fence"});
  }
  SECTION("and there must be one") {
    post_with_fault(rig, 2, [&](const End&) {
      rig.provider_a.on_doorbell = [](FaultyProvider::Doorbell& rung) { rung.bytes.clear(); };
    });
    rig.check_only("doorbell-missing", {});
  }
}

TEST_CASE("mthca: Arbel's doorbells and record must count every send") {
  Rig rig{Chip::arbel};
  const auto record_says = [&](const End& end, std::uint32_t count) {
    const auto record = rig.provider_a.qps.at(end.qp.number()).send_record.value();
    return [&rig, record, count](auto&&) { rig.set<DoorbellRecord::counter>(record, count); };
  };
  SECTION("a count that has lost its high bit") {
    post_with_fault(rig, 200,
                    [&](const End&) { rig.set_in_doorbells<SendDoorbell::arbel_count>(72); });
    rig.check_only("doorbell-count-wrong", {"doorbell.count"});
  }
  SECTION("a record that is ahead") {
    post_with_fault(rig, 2, [&](const End& end) { rig.provider_a.on_post = record_says(end, 4); });
    rig.check_only("doorbell-count-wrong", {"record.counter"});
  }
  SECTION("a record that goes back") {
    post_with_fault(rig, 2, [&](const End& end) { rig.provider_a.on_post = record_says(end, 0); });
    rig.check_only("doorbell-record-invalid", {"record.counter"});
  }
  SECTION("a record that outlasts a reset") {
    post_with_fault(rig, 1, [&](const End& end) {
      rig.provider_a.on_qp_reset = record_says(end, 1);
      REQUIRE(end.qp.modify({.state = hca::QpState::reset}) == verbs::Errno::ok);
    });
    rig.check_only("stale-after-reset", {"record.counter"});
  }
}

TEST_CASE("mthca: a send's size, opcode and segments must fit together") {
  Rig rig{GENERATE(Chip::tavor, Chip::arbel)};
  SECTION("larger than its slot") {
    post_with_field<NextSegment::next_units>(rig, 1, 0, 5);
    rig.check_only("wqe-size-invalid", {"link.size"});
  }
  SECTION("too small for its remote address") {
    post_with_field<NextSegment::next_units>(rig, 1, 0, 1);
    rig.check_only("wqe-segment-invalid", {"link.size"});
  }
  SECTION("an opcode of ConnectX") {
    post_with_field<NextSegment::next_opcode>(rig, 1, 0, WqeOpcode::local_inv);
    rig.check_only("wqe-opcode-invalid", {"link.opcode"});
  }
}

TEST_CASE("mthca: a length that spills into the inline bit is no finding if it was asked for") {
  Rig rig{GENERATE(Chip::tavor, Chip::arbel)};
  const bool is_asked_for = GENERATE(false, true);
  std::vector<verbs::SendRequest> told = rig.writes(1);
  if (is_asked_for) told.front().local.front().length = max_message_bytes + 64;
  post_with_fault(rig, 1, [&](const End& end) {
    rig.provider_a.on_post = [&, data = rig.send_wqe(end, 1) + 32](verbs::Post& post) {
      rig.set<DataSegment::is_inline>(data, true);
      rig.set<DataSegment::byte_count>(data, 64);
      post.sends = told;
    };
  });
  if (is_asked_for) return rig.check_clean();
  rig.check_only("wqe-size-invalid", {"inline.byte_count"});
}

TEST_CASE("mthca: an empty data segment is wrong only on Tavor") {
  const Chip chip = GENERATE(Chip::tavor, Chip::arbel);
  Rig rig{chip};
  post_with_field<DataSegment::byte_count>(rig, 2, 32, 0);
  CHECK(std::ranges::count(rig.broken(), "sge-zero-length") == (chip == Chip::tavor ? 1 : 0));
}

}  // namespace hcasim::mthca::inspection::test
