#include "tests/driver_shim/checker/i40iw/faulty_x722.h"

namespace hcasim::i40iw::faulty {

TEST_CASE_METHOD(FaultyX722, "i40iw: padding, clearing and three laps of each ring are legal") {
  with_pair([&](const End& end) {
    for (std::uint32_t n = 0; n < 900; ++n) {
      SendRequest request = write(n % 4);
      request.inline_data = n % 5 == 0;
      if (n % 7 == 0) {
        request.opcode = Opcode::send;
        ends->b.post_receive({raw(there.address), 100, there.key});
      }
      if (n % 11 == 0) end.post({.opcode = Opcode::nop, .signaled = false});
      end.complete(request);
      if (n % 7 == 0) ends->b.next();
    }
  });
  expect_silence();
}

TEST_CASE_METHOD(FaultyX722, "i40iw: a malformed send is named by its field") {
  with_pair([&](const End& end) {
    SendRequest request = write();
    const auto expect = [&](const std::string& rule, const std::string& field) {
      end.post(request);
      expect_only(rule, {field});
    };
    SECTION("an opcode that the card lacks") {
      spoil<WqeHeader::opcode>(quantum(1), WqeOpcode{0x07});
      expect("wqe-opcode-invalid", "header.opcode");
    }
    SECTION("a later generation's immediate") {
      spoil<WqeHeader::has_immediate>(quantum(1), true);
      expect("wqe-opcode-invalid", "header.has_immediate");
    }
    SECTION("a bit that is the driver's") {
      spoil<WqeHeader::streaming>(quantum(1), true);
      expect("wqe-segment-invalid", "header.reserved");
    }
    SECTION("an STag in a plain Send") {
      request.opcode = Opcode::send;
      spoil<WqeHeader::remote_stag>(quantum(1), hca::Key{5});
      expect("wqe-segment-invalid", "header.remote_stag");
    }
    SECTION("inline data in a Read") {
      request.opcode = Opcode::rdma_read;
      spoil<WqeHeader::is_inline>(quantum(1), true);
      expect("wqe-segment-invalid", "header.inline");
    }
    SECTION("four fragments") {
      request = write(3);
      spoil<WqeHeader::extra_fragments>(quantum(2), 3);
      expect("wqe-size-invalid", "header.extra_fragments");
    }
    SECTION("no padding") {
      request = write(3);
      provider_a.on_post = [&](verbs::Post&) { move(quantum(2), quantum(1), 64); };
      SECTION("before fragments") { expect("wqe-size-invalid", "header.extra_fragments"); }
      SECTION("before inline data") {
        request.inline_data = true;
        expect("inline-crosses-chunk", "header.inline_length");
      }
    }
    SECTION("the wrong polarity") {
      spoil<WqeHeader::valid>(quantum(1), false);
      expect("wqe-owner-wrong", "header.valid");
    }
    SECTION("a next quantum that looks ready") {
      spoil<WqeHeader::valid>(quantum(2), true);
      expect("wqe-owner-wrong", "header.valid");
    }
    SECTION("a local fence that was asked for") {
      request.local_fence = true;
      spoil<WqeHeader::local_fence>(quantum(1), false);
      expect("wr-flags-mismatch", "header.local_fence");
    }
  });
}

TEST_CASE_METHOD(FaultyX722,
                 "i40iw: a solicited Write, and a second quantum's top bit, are legal") {
  with_pair([&](const End& end) {
    spoil<WqeHeader::opcode>(quantum(1), WqeOpcode::rdma_write_solicited);
    end.complete(write());
    spoil<WqeHeader::valid>(quantum(3), true);
    end.complete(write(2));
  });
  expect_silence();
}

TEST_CASE_METHOD(FaultyX722, "i40iw: a fenced invalidation needs the local fence") {
  const bool fence = GENERATE(false, true);
  with_pair([&](const End& end) {
    spoil<WqeHeader::local_fence>(quantum(1), false);
    end.post({.opcode = Opcode::local_inv, .invalidate = here.key, .fence = fence});
  });
  fence ? expect_only("key-op-unordered", {"header.local_fence"}) : expect_silence();
}

TEST_CASE_METHOD(FaultyX722, "i40iw: a refused request must not use up a quantum") {
  const bool leaves_hole = GENERATE(false, true);
  with_pair([&](const End& end) {
    CHECK_THROWS(end.post(write(4)));
    if (leaves_hole) provider_a.on_post = [&](verbs::Post&) { move(quantum(1), quantum(2), 32); };
    end.post(write());
  });
  leaves_hole ? expect_only("rejected-wr-side-effect", {"header.valid"}) : expect_silence();
}

TEST_CASE_METHOD(FaultyX722, "i40iw: a WQE may be rewritten only once it has completed") {
  const bool completed = GENERATE(false, true);
  with_pair([&](const End& end) {
    end.post(write());
    if (completed) end.next();
    spoil<WqeHeader::remote_stag>(quantum(1), hca::Key{});
    end.post(write());
  });
  completed ? expect_silence() : expect_only("wq-overrun");
}

TEST_CASE_METHOD(FaultyX722, "i40iw: receives are 128 bytes apart") {
  with_pair([&](const End& end) {
    const verbs::Sge sge = write().local.front();
    end.post_receive(sge);
    provider_a.on_post = [&](verbs::Post&) { move(receive_slot(1), receive_slot(0) + 64, 32); };
    end.post_receive(sge);
  });
  expect_only("queue-geometry-mismatch", {"header.valid"});
}

TEST_CASE_METHOD(FaultyX722, "i40iw: one entry of a CQ stays empty") {
  const std::uint32_t spare = GENERATE(0U, 1U);
  provider_a.on_cq_created = [&](verbs::CqInfo& cq) { cq.capacity = cq.spec.entries - spare; };
  with_pair([](const End&) {});
  spare == 0 ? expect_only("queue-geometry-mismatch") : expect_silence();
}

TEST_CASE_METHOD(FaultyX722, "i40iw: accepted sends need their QP's doorbell") {
  with_pair([&](const End& end) {
    provider_a.on_doorbell = [](FaultyProvider::Doorbell& doorbell) { doorbell.bytes.clear(); };
    SECTION("none") {
      end.post(write());
      expect_only("doorbell-missing");
    }
    SECTION("another number") {
      provider_a.on_doorbell = [](FaultyProvider::Doorbell& doorbell) { doorbell.bytes[1] ^= 1; };
      end.post(write());
      expect_only("doorbell-wqe-mismatch");
    }
    SECTION("receives and refused sends need none") {
      end.post_receive(write().local.front());
      CHECK_THROWS(end.post(write(4)));
      expect_silence();
    }
  });
}

TEST_CASE_METHOD(FaultyX722, "i40iw: a reset leaves no WQE ready") {
  const bool stale = GENERATE(false, true);
  with_pair([&](const End& end) {
    end.complete(write());
    provider_a.on_qp_reset = [&](hca::Qpn) { set<WqeHeader::valid>(quantum(1), stale); };
    REQUIRE(end.qp.modify({.state = hca::QpState::reset}) == verbs::Errno::ok);
  });
  stale ? expect_only("stale-after-reset", {"header.valid"}) : expect_silence();
}

}  // namespace hcasim::i40iw::faulty
