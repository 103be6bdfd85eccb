#include "tests/driver_shim/checker/mlx4/rig.h"

namespace hcasim::test::connectx3 {
namespace {

using Control = ControlSegment;
using Rung = FaultyProvider::Doorbell;

constexpr std::uint32_t first_data = Control::size + RemoteAddressSegment::size;

SendRequest plain_write(Rig& rig) { return rig.write(); }

TEST_CASE("mlx4: a WQE's size must fit its slot and end with its data") {
  const Rules wrong{"wqe-size-invalid ctrl.size"};
  const auto short_inline = [](Rig& rig) { return rig.inline_write(28); };
  const auto full_slot = [](Rig& rig) { return rig.write(14); };
  CHECK(with_field<Control::units>(0, 0, plain_write) == wrong);
  CHECK(with_field<Control::units>(0, 17, full_slot) == wrong);
  CHECK(with_field<Control::units>(0, 3, short_inline) == wrong);
  CHECK(with_field<Control::units>(0, 5, [](Rig& rig) { return rig.write(2); }) == wrong);
  CHECK(with_field<Control::units>(0, 16, full_slot).empty());
}

TEST_CASE("mlx4: an opcode must be known") {
  CHECK(with_field<Control::opcode>(0, WqeOpcode{0x07}, plain_write) ==
        Rules{"wqe-opcode-invalid ctrl.opcode"});
  CHECK(with_field<Control::opcode>(0, WqeOpcode::rdma_write, plain_write).empty());
}

TEST_CASE("mlx4: checksums are made only on request") {
  using Checksums = Control::Bits<std::uint8_t, 0x8, 5, 4>;
  CHECK(with_field<Checksums>(0, 3, plain_write) == Rules{"wr-flags-mismatch ctrl.checksums"});
  CHECK(with_field<Checksums>(0, 0, plain_write).empty());
}

TEST_CASE("mlx4: an operation has the segments that it needs, and no others") {
  const auto read = [](Rig& rig) {
    SendRequest request = rig.write();
    request.opcode = Opcode::rdma_read;
    return request;
  };
  CHECK(with_field<Control::units>(0, 1, plain_write) == Rules{"wqe-segment-invalid ctrl.size"});
  CHECK(with_field<ChunkHead::value>(0, 0x01000008, plain_write) ==
        Rules{"wqe-segment-invalid ctrl.raw"});
  CHECK(with_field<ChunkHead::value>(0, 0x00ffff08, plain_write).empty());
  CHECK(with_field<ChunkHead::value>(first_data - 4, 1, plain_write) ==
        Rules{"wqe-segment-invalid raddr.raw"});
  CHECK(with_field<ChunkHead::value>(first_data, 0x80000000, read) ==
        Rules{"wqe-segment-invalid data[0].byte_count"});
  CHECK(verdict([&](Rig& rig) {
          SendRequest request = read(rig);
          request.local.push_back(rig.local.sge(8, 0));
          CHECK(rig.ends.a.complete(request).status == hca::Status::success);
        }).empty());
}

TEST_CASE("mlx4: inline data may reach a 64-byte boundary, but not cross it") {
  const auto request = [](Rig& rig) { return rig.inline_write(29); };
  CHECK(with_field<InlineSegment::byte_count>(first_data, 29, request) ==
        Rules{"inline-crosses-chunk inline[0].byte_count"});
  CHECK(with_field<InlineSegment::byte_count>(first_data, 28, request).empty());
}

TEST_CASE("mlx4: an empty gather entry needs the inline bit") {
  const auto request = [](Rig& rig) {
    SendRequest empty = rig.write();
    empty.local[0].length = 0;
    return empty;
  };
  CHECK(with_field<DataSegment::is_inline>(first_data, false, request) ==
        Rules{"sge-zero-length data[0].byte_count"});
  CHECK(with_field<DataSegment::is_inline>(first_data, true, request).empty());
}

TEST_CASE("mlx4: a key operation needs strong ordering, and a write does not") {
  const auto invalidate = [](Rig& rig) {
    return SendRequest{.opcode = Opcode::local_inv,
                       .invalidate = rig.bench.a.context->alloc_window(hca::WindowType::two).rkey};
  };
  CHECK(with_field<Control::strong_ordering>(0, false, invalidate) ==
        Rules{"key-op-unordered ctrl.strong_ordering"});
  CHECK(with_field<Control::strong_ordering>(0, true, invalidate).empty());
  CHECK(with_field<Control::strong_ordering>(0, false, plain_write).empty());
}

TEST_CASE("mlx4: owner bits mark what was posted, on every lap") {
  const Rules wrong{"wqe-owner-wrong ctrl.owner"};
  CHECK(with_field<Control::owner>(0, true, plain_write) == wrong);
  CHECK(with_field<Control::owner>(256, false, plain_write) == wrong);
  CHECK(verdict([](Rig& rig) { rig.complete_writes(40); }).empty());
}

TEST_CASE("mlx4: the headroom is stamped, and what lies beyond it need not be") {
  CHECK(with_field<ChunkHead::value>(9 * 256 + 128, 8, plain_write) ==
        Rules{"sq-headroom-unstamped stamp"});
  CHECK(with_field<ChunkHead::value>(10 * 256 + 128, 8, plain_write).empty());
  CHECK(verdict([](Rig& rig) {
          for (int i = 0; i < 40; ++i) rig.ends.a.complete(rig.write(14));
        }).empty());
}

TEST_CASE("mlx4: a WQE may be stamped only once it has completed") {
  const auto stamp_first = [](bool signaled) {
    return verdict([&](Rig& rig) {
      SendRequest first = rig.write(4);
      first.signaled = signaled;
      rig.post(first);
      rig.leave_unpolled(0);
      rig.posts_set<ChunkHead::value>(rig.send_slot(0) + 64, ChunkHead::stamp);
      rig.post(rig.write());
    });
  };
  CHECK(stamp_first(false) == Rules{"wq-overrun"});
  CHECK(stamp_first(true).empty());
}

TEST_CASE("mlx4: a send queue's capacity leaves the headroom free") {
  const auto promise_more = [](std::uint32_t more) {
    return verdict([&](Rig& rig) {
      rig.provider.on_qp_created = [&](verbs::QpInfo& qp) { qp.capacity.send_requests += more; };
      Bench::make_end(rig.bench.a);
    });
  };
  CHECK(promise_more(1) == Rules{"queue-geometry-mismatch"});
  CHECK(promise_more(0).empty());
}

Rules with_doorbell(bool pushed, const std::function<void(Rung&)>& fault) {
  return verdict([&](Rig& rig) {
    rig.provider.on_doorbell = fault;
    rig.post(pushed ? rig.inline_write(60) : rig.write());
    rig.post(pushed ? rig.inline_write(60) : rig.write());
  });
}

TEST_CASE("mlx4: a post rings its own QP's doorbell") {
  CHECK(with_doorbell(false, [](Rung& rung) { rung.bytes.clear(); }) == Rules{"doorbell-missing"});
  CHECK(with_doorbell(false, [](Rung& rung) { rung.bytes[0] ^= 1; }) ==
        Rules{"doorbell-wqe-mismatch"});
  CHECK(with_doorbell(false, [](Rung&) {}).empty());
}

TEST_CASE("mlx4: BlueFlame pushes the accepted WQE, with any padding") {
  CHECK(with_doorbell(true, [](Rung& rung) { rung.bytes[2] ^= 4; }) ==
        Rules{"blueflame-mismatch ctrl.blueflame_index"});
  CHECK(with_doorbell(true, [](Rung& rung) { rung.bytes[4] ^= 1; }) ==
        Rules{"blueflame-mismatch ctrl.blueflame_qpn"});
  CHECK(with_doorbell(true, [](Rung& rung) { rung.bytes.resize(64); }) ==
        Rules{"blueflame-mismatch ctrl.size"});
  CHECK(with_doorbell(true, [](Rung& rung) { rung.bytes[70] ^= 1; }) ==
        Rules{"blueflame-mismatch"});
  CHECK(with_doorbell(true, [](Rung& rung) { rung.bytes[127] ^= 1; }).empty());
}

TEST_CASE("mlx4: BlueFlame takes whole chunks in order, in each buffer by turns") {
  const Rules wrong{"blueflame-write-order"};
  CHECK(with_doorbell(true, [](Rung& rung) { rung.bytes.resize(112); }) == wrong);
  CHECK(with_doorbell(true, [](Rung& rung) { rung.offset = 0; }) == wrong);

  const auto in_pieces = [](const std::vector<std::uint32_t>& starts) {
    return verdict([&](Rig& rig) {
      rig.provider.on_doorbell = [&](Rung& rung) {
        for (const std::uint32_t start : starts) {
          rig.provider.checker->doorbell({rig.bench.a.context->info().id, rung.page,
                                          rung.offset + start,
                                          ConstBytes{rung.bytes}.subspan(start, 32)});
        }
        rung.bytes.clear();
      };
      rig.post(rig.inline_write(60));
    });
  };
  CHECK(in_pieces({0, 32, 96, 64}) == wrong);
  CHECK(in_pieces({96, 64, 32, 0}) == wrong);
  CHECK(in_pieces({0, 32, 64, 96}).empty());
}

TEST_CASE("mlx4: nothing of a QP's earlier life is left when it leaves RESET") {
  const auto reuse = [](const std::function<void(Rig&)>& in_reset) {
    return verdict([&](Rig& rig) {
      rig.complete_writes(3);
      rig.ends.a.post_receive(rig.local.whole());
      rig.move_to(hca::QpState::reset);
      in_reset(rig);
      rig.move_to(hca::QpState::init);
    });
  };
  CHECK(reuse([](Rig& rig) { rig.set<Control::owner>(rig.send_slot(2), false); }) ==
        Rules{"stale-after-reset ctrl.owner"});
  CHECK(reuse([](Rig& rig) {
          rig.set<ReceiveDoorbellRecord::posted>(rig.qp().doorbell_record, 1);
        }) == Rules{"stale-after-reset"});
  CHECK(reuse([](Rig& rig) {
          rig.set<Control::opcode>(rig.send_slot(2), WqeOpcode::rdma_write);
        }).empty());
}

}  // namespace
}  // namespace hcasim::test::connectx3
