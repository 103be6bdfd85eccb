#include "driver_shim/mthca/geometry.h"
#include "tests/driver_shim/mthca/rig.h"
#include "tests/support/printing.h"

namespace hcasim::mthca::test {
namespace {

using namespace verbs;

constexpr Sge some_data{0x1122'3344'5566'7788, 0x1000, Key{0x00010203}};
constexpr RemoteAddress some_target{0x0a0b'0c0d'0e0f'1018, Key{0x00040506}};

// Four slots of 64 bytes in each queue, so the send queue starts at 0x100.
constexpr QpCapacity four_each{.send_requests = 4, .receive_requests = 4};

TEST_CASE("a send WQE is described by the one before it") {
  const Chip chip = GENERATE(Chip::tavor, Chip::arbel);
  const bool tavor = chip == Chip::tavor;
  Rig rig{chip};
  rig.run([&] {
    provider::Qp& qp = rig.make_qp(rig.make_cq(), {.capacity = four_each});
    const std::vector<SendRequest> list{{.opcode = Opcode::send_with_imm,
                                         .local = {some_data},
                                         .immediate = 0xa1b2c3d4,
                                         .solicited = true},
                                        {.opcode = Opcode::rdma_write,
                                         .local = {some_data},
                                         .remote = some_target,
                                         .signaled = false,
                                         .fence = true},
                                        {.opcode = Opcode::compare_swap,
                                         .local = {some_data},
                                         .remote = some_target,
                                         .compare = 5,
                                         .swap_or_add = 6}};
    REQUIRE(qp.post_sends(list) == Errno::ok);

    const host::VirtualAddress base = qp.spec().buffer;
    const std::uint32_t dbd = tavor ? 0 : 0x80;
    CHECK(rig.read(base + 0x1c0, 8) == Words{0x10b, 0x82});
    CHECK(rig.read(base + 0x100, 32) ==
          Words{0x148, dbd | 0x43, 0x0b, 0xa1b2c3d4, 0x1000, 0x00010203, 0x11223344, 0x55667788});
    CHECK(rig.read(base + 0x140, 48) == Words{0x191, dbd | 4, 0x01, 0, 0x0a0b0c0d, 0x0e0f1018,
                                              0x00040506, 0, 0x1000, 0x00010203, 0x11223344,
                                              0x55667788});
    CHECK(rig.read(base + 0x180, 48) ==
          Words{tavor ? 0U : 0x1c0, 0, 0x09, 0, 0x0a0b0c0d, 0x0e0f1018, 0x00040506, 0, 0, 6, 0, 5});
    CHECK(rig.doorbells() ==
          std::vector<Words>{{0x10, tavor ? 0x10bU : 0x0300000b, raw(qp.number()) << 8 | 2}});
  });
}

TEST_CASE("inline data has one header, and an empty SGE has no segment") {
  Rig rig{Chip::tavor};
  rig.run([&] {
    provider::Qp& qp = rig.make_qp(rig.make_cq(), {.capacity = four_each});
    const Region text = rig.context().make_region(16);
    rig.context().memory().write(text.address, bytes_of({1, 2, 3, 4}));
    REQUIRE(qp.post_send({.local = {text.whole()}, .inline_data = true}) == Errno::ok);
    REQUIRE(qp.post_send({.local = {text.sge(0, 0)}}) == Errno::ok);
    CHECK(rig.read(qp.spec().buffer + 0x100, 48) ==
          Words{0x14a, 0x81, 0x09, 0, 0x80000010, 1, 2, 3, 4, 0, 0, 0});
  });
}

TEST_CASE("Arbel's datagram holds its address vector, and Tavor's points to it") {
  const Chip chip = GENERATE(Chip::tavor, Chip::arbel);
  Rig rig{chip};
  rig.run([&] {
    provider::Qp& qp = rig.make_qp(rig.make_cq(), {.service = Service::ud, .capacity = four_each});
    const Destination to{{.dlid = Lid{2}, .service_level = 3}, Qpn{0x123456}, 0x11112222};
    REQUIRE(qp.post_send({.destination = to}) == Errno::ok);

    const host::VirtualAddress segment = qp.spec().buffer + 0x110;
    const Words pointer = rig.read(segment, 16);
    const host::VirtualAddress vector =
        chip == Chip::arbel ? segment
                            : host::VirtualAddress{std::uint64_t{pointer[2]} << 32 | pointer[3]};
    CHECK(rig.read(vector, 32) ==
          Words{0x01000000 | raw(rig.context().pd()), 2, 0x3000, 0x30000000, 0, 0, 0, 0});
    CHECK(rig.read(segment + 32, 16) == Words{0x123456, 0x11112222, 0, 0});
  });
}

TEST_CASE("each chip's receive WQEs form a ring from the first post") {
  const Chip chip = GENERATE(Chip::tavor, Chip::arbel);
  Rig rig{chip};
  rig.run([&] {
    provider::Qp& qp = rig.make_qp(rig.make_cq(), {.capacity = four_each});
    REQUIRE(qp.post_receive({1, {some_data}}) == Errno::ok);
    const host::VirtualAddress base = qp.spec().buffer;
    const std::uint32_t qpn = raw(qp.number());
    CHECK(rig.read(base + 16, 16) == Words{0x1000, 0x00010203, 0x11223344, 0x55667788});
    if (chip == Chip::tavor) {
      CHECK(rig.read(base, 16) == Words{0x41, 0x80, 0x08, 0});
      CHECK(rig.read(base + 0xc0, 8) == Words{0x01, 0x82});
      CHECK(rig.doorbells() == std::vector<Words>{{0x18, 2, qpn << 8 | 1}});
    } else {
      CHECK(rig.read(base, 16) == Words{0x40, 4, 0, 0});
      CHECK(rig.read(base + 32, 16) == Words{0, 0x100, 0, 0});
      CHECK(rig.read(qp.spec().doorbell_record, 8) == Words{1, qpn << 8 | 4 << 5});
      CHECK(rig.doorbells().empty());
    }
  });
}

TEST_CASE("the card writes CQEs as libmthca reads them") {
  Rig rig{GENERATE(Chip::tavor, Chip::arbel)};
  rig.run([&] {
    const Loop loop = rig.make_loop({.capacity = four_each});
    const Region data = rig.context().make_region(256);
    REQUIRE(loop.receiver.post_receive({1, {data.sge(128, 128)}}) == Errno::ok);
    REQUIRE(loop.sender.post_send({.opcode = Opcode::send_with_imm,
                                   .local = {data.sge(0, 100)},
                                   .immediate = 0xa1b2c3d4}) == Errno::ok);
    settle();

    CHECK(rig.read(loop.send_cq.buffer(), 32) ==
          Words{raw(loop.sender.number()), 0, 0, 0, 0, 100, 0x100, 0x0b800000});
    const Words received = rig.read(loop.receive_cq.buffer(), 32);
    CHECK(received[0] == raw(loop.receiver.number()));
    CHECK(Words{received.begin() + 4, received.end()} == Words{0xa1b2c3d4, 100, 0, 0x05000000});

    CHECK(drain(loop.send_cq).size() == 1);
    CHECK(rig.read(loop.send_cq.buffer() + 28, 4) == Words{0x0b800080});
  });
}

TEST_CASE("queues are laid out as libmthca lays them out") {
  const QpCapacity wanted{.send_requests = 5,
                          .receive_requests = 3,
                          .send_sges = 1,
                          .receive_sges = 1,
                          .inline_bytes = 29};
  const QpGeometry tavor = *QpGeometry::of(Chip::tavor, Service::rc, QpRole::user, wanted);
  CHECK(tavor.send.entries() == 5);
  CHECK(tavor.send.stride() == 128);
  CHECK(tavor.capacity.inline_bytes == 92);
  CHECK(tavor.capacity.receive_sges == 3);
  CHECK(send_offset({.send = tavor.send, .receive = tavor.receive}) == 256);

  const QpGeometry arbel = *QpGeometry::of(Chip::arbel, Service::ud, QpRole::user, wanted);
  CHECK(arbel.send.entries() == 8);
  CHECK(arbel.receive.entries() == 4);
  CHECK(arbel.capacity.send_sges == 4);

  CHECK(srq_shape(Chip::tavor, 4, 1)->entries() == 5);
  CHECK(srq_shape(Chip::arbel, 4, 1)->entries() == 8);
  CHECK(QpGeometry::of(Chip::arbel, Service::rc, QpRole::user, {.send_sges = 28}).error() ==
        Errno::einval);
}

}  // namespace
}  // namespace hcasim::mthca::test
