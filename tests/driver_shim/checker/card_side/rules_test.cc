// The rules that need no view of the provider's calls.

#include "tests/driver_shim/checker/card_side/planter.h"

namespace hcasim::test::connectx3 {
namespace {

using Ctrl = ControlSegment;
using Starts = std::vector<std::uint32_t>;

constexpr std::uint32_t data_offset = Ctrl::size + RemoteAddressSegment::size;

template <typename F>
ByteVector changed(ByteVector bytes, std::uint32_t offset, typename F::Type value) {
  const Bytes segment = Bytes{bytes}.subspan(offset);
  auto layout = F::Owner::from(segment);
  layout.template set<F>(value);
  layout.store(segment);
  return bytes;
}

Rules rung_with(const ByteVector& wqe) {
  return card_verdict([&](Planter& planter) {
    planter.plant(0, wqe);
    planter.ring();
  });
}

template <typename F>
Rules write_with(std::uint32_t offset, typename F::Type value) {
  return card_verdict([&](Planter& planter) {
    planter.plant(0, changed<F>(planter.write_wqe(), offset, value));
    planter.ring();
  });
}

ByteVector fast_register_wqe(std::uint32_t log_page_bytes = 12) {
  FastRegisterSegment segment;
  segment.set<FastRegisterSegment::log_page_bytes>(log_page_bytes);
  segment.set<FastRegisterSegment::local_read>(true);
  return Planter::wqe(WqeOpcode::fast_reg, segment);
}

TEST_CASE("card side: a sound provider breaks no rule, lap after lap and after a reset") {
  CHECK(card_verdict([](Planter& planter) {
          for (int i = 0; i < 12; ++i) {
            planter.ends.a.complete(planter.write(14));
            planter.ends.a.complete(planter.inline_write(100));
            const std::vector chain(3, planter.write());
            REQUIRE(planter.ends.a.qp.post_sends(chain) == Errno::ok);
            for (std::size_t n = 0; n < chain.size(); ++n) planter.ends.a.next();
          }
          planter.move_to(hca::QpState::reset);
          planter.move_to(hca::QpState::init);
          planter.move_to(hca::QpState::error);
          planter.ends.a.complete(planter.write());
        }).empty());
}

TEST_CASE("card side: a WQE's size, opcode, segments, inline data and entries are judged") {
  CHECK(write_with<Ctrl::fence>(0, true).empty());
  CHECK(write_with<Ctrl::units>(0, 0) == Rules{"wqe-size-invalid ctrl.size"});
  CHECK(write_with<Ctrl::units>(0, 17) == Rules{"wqe-size-invalid ctrl.size"});
  CHECK(write_with<Ctrl::opcode>(0, WqeOpcode{0x07}) == Rules{"wqe-opcode-invalid ctrl.opcode"});
  CHECK(write_with<Ctrl::units>(0, 1) == Rules{"wqe-segment-invalid ctrl.size"});
  CHECK(write_with<ChunkHead::value>(data_offset, 0x80000000 | 29) ==
        Rules{"inline-crosses-chunk inline[0].byte_count"});
  CHECK(write_with<DataSegment::byte_count>(data_offset, 0) ==
        Rules{"sge-zero-length data[0].byte_count"});
}

TEST_CASE("card side: an opcode that only the model lacks is no finding") {
  CHECK(write_with<Ctrl::opcode>(0, WqeOpcode::masked_fetch_add).empty());
  CHECK(write_with<Ctrl::opcode>(0, WqeOpcode::lso) == Rules{"wqe-opcode-invalid ctrl.opcode"});
}

TEST_CASE("card side: the fields of a fast registration and a bind are judged") {
  const ByteVector bind = Planter::wqe(WqeOpcode::bind_mw, BindSegment{});
  CHECK(rung_with(fast_register_wqe()).empty());
  CHECK(rung_with(bind).empty());
  CHECK(rung_with(fast_register_wqe(4096)) == Rules{"wqe-segment-invalid fmr.log_page_size"});
  CHECK(rung_with(changed<ChunkHead::value>(fast_register_wqe(), Ctrl::size, 1)) ==
        Rules{"wqe-segment-invalid fmr.raw"});
  CHECK(rung_with(changed<ChunkHead::value>(bind, Ctrl::size + 4, 1)) ==
        Rules{"wqe-segment-invalid bind.raw"});
  CHECK(rung_with(changed<Ctrl::strong_ordering>(fast_register_wqe(), 0, false)) ==
        Rules{"key-op-unordered ctrl.strong_ordering"});
}

TEST_CASE("card side: owner bits are judged at a doorbell, and on leaving RESET") {
  const Rules wrong{"wqe-owner-wrong ctrl.owner"};
  CHECK(write_with<Ctrl::owner>(0, true) == wrong);
  CHECK(card_verdict([](Planter& planter) {
          planter.set<Ctrl::owner>(planter.send_slot(3), false);
          planter.plant(0, planter.write_wqe());
          planter.ring();
        }) == wrong);
  CHECK(card_verdict([](Planter& planter) {
          planter.move_to(hca::QpState::reset);
          planter.set<Ctrl::owner>(planter.send_slot(15), false);
          planter.move_to(hca::QpState::init);
        }) == wrong);
}

TEST_CASE("card side: 2 KiB are stamped by the doorbell, and the next slot may follow it") {
  const auto unstamped = [](std::uint32_t slot) {
    return card_verdict([slot](Planter& planter) {
      planter.set<ChunkHead::value>(planter.send_slot(slot) + 128, 8);
      planter.plant(0, planter.write_wqe());
      planter.ring();
    });
  };
  CHECK(unstamped(1) == Rules{"sq-headroom-unstamped stamp"});
  CHECK(unstamped(8) == Rules{"sq-headroom-unstamped stamp"});
  CHECK(unstamped(9).empty());
}

TEST_CASE("card side: a ring holds its headroom, unless the card may not read ahead") {
  const auto with_eight_slots = [](bool headroom) {
    return card_verdict([headroom](Planter& planter) {
      hca::Engine& engine = planter.bench.a.card.engine();
      hca::QpContext context = *engine.context_of(planter.qpn());
      context.send_ring.entries = 8;
      context.send_headroom = headroom;
      planter.move_to(hca::QpState::reset);
      REQUIRE(engine.modify_qp(planter.qpn(), hca::QpState::init, context) ==
              hca::CommandStatus::ok);
    });
  };
  CHECK(with_eight_slots(true) == Rules{"queue-geometry-mismatch"});
  CHECK(with_eight_slots(false).empty());
}

TEST_CASE("card side: a WQE is the same at its doorbell and at its fetch") {
  CHECK(card_verdict([](Planter& planter) {
          planter.plant(0, planter.write_wqe());
          planter.ring();
          planter.set<DataSegment::byte_count>(planter.send_slot(0) + data_offset, 4);
        }) == Rules{"wq-overrun"});

  // The card reads ahead, and so takes the second WQE before its doorbell.
  const auto finished_late = [](std::uint32_t length) {
    return card_verdict([length](Planter& planter) {
      planter.plant(0, planter.write_wqe());
      planter.ring();
      planter.plant(1, planter.write_wqe());
      Planter::settle();
      planter.set<DataSegment::byte_count>(planter.send_slot(1) + data_offset, length);
      planter.ring();
    });
  };
  CHECK(finished_late(4) == Rules{"wqe-published-early"});
  CHECK(finished_late(8).empty());
}

TEST_CASE("card side: a WQE that no doorbell announces is judged at its fetch") {
  CHECK(card_verdict([](Planter& planter) {
          planter.plant(0, planter.write_wqe());
          planter.ring();
          planter.plant(1, changed<DataSegment::byte_count>(planter.write_wqe(), data_offset, 0));
        }) == Rules{"sge-zero-length data[0].byte_count"});
}

TEST_CASE("card side: a doorbell is rung in its QP's own page") {
  CHECK(card_verdict([](Planter& planter) {
          planter.plant(0, planter.write_wqe());
          planter.ring(1);
        }) == Rules{"doorbell-wqe-mismatch"});
}

TEST_CASE("card side: a BlueFlame copy is the ring's WQE, in order and in whole chunks") {
  const Starts whole{0, 8, 16, 24, 32, 40, 48, 56};
  const auto pushed = [&](const Starts& starts, std::uint32_t length) {
    return card_verdict([&](Planter& planter) {
      const ByteVector wqe = planter.write_wqe();
      planter.plant(0, wqe);
      planter.push(changed<DataSegment::byte_count>(wqe, data_offset, length), starts);
      planter.plant(1, wqe);
      planter.push(changed<Ctrl::blueflame_counter>(wqe, 0, 1), whole, 1);
    });
  };
  CHECK(pushed(whole, 8).empty());
  CHECK(pushed(whole, 4) == Rules{"blueflame-mismatch"});
  CHECK(pushed({0, 8, 24, 16, 32, 40, 48, 56}, 8) == Rules{"blueflame-write-order"});
  CHECK(pushed({0, 8, 16, 24, 32, 40}, 8) == Rules{"blueflame-write-order"});
}

TEST_CASE("card side: half a BlueFlame copy from a QP that is then reset is no finding") {
  CHECK(card_verdict([](Planter& planter) {
          planter.plant(0, planter.write_wqe());
          planter.push(planter.write_wqe(), {0, 8}, 1);
          planter.move_to(hca::QpState::reset);
          planter.move_to(hca::QpState::init);
          planter.post(planter.inline_write(8));
        }).empty());
}

TEST_CASE("card side: a scatter list must not run on into blank entries") {
  const auto second_key = [](hca::Key key) {
    return card_verdict([key](Planter& planter) {
      planter.ends.a.post_receive(planter.local.whole());
      planter.set<DataSegment::lkey>(planter.receive_slot(0) + DataSegment::size, key);
      planter.ends.b.complete({.local = {planter.remote.sge(0, 8)}});
    });
  };
  CHECK(second_key(hca::Key{}) == Rules{"recv-list-unterminated data[1].lkey"});
  CHECK(second_key(DataSegment::end_of_list).empty());
}

}  // namespace
}  // namespace hcasim::test::connectx3
