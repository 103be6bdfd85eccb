#include <catch2/catch.hpp>

#include "tests/models/mlx4/rig.h"

namespace hcasim::mlx4::test {
namespace {

// A QP that is connected to itself, with a receive posted.
struct Loop : Rig {
  Loop() {
    boot();
    qp = open_qp(0x48, rc, 0x48);
    post_receive(qp, receive);
  }

  static Words inline_send(std::uint32_t payload) {
    return sparse(64, {{0, 0x0a}, {4, 2}, {16, 0x80000004}, {20, payload}});
  }
  std::uint32_t received() {
    run();
    return peek(buffer, 4)[0];
  }

  Qp qp;
  std::uint64_t buffer = allocate(4096);
  Words receive{0x200, dma_key, high(buffer), low(buffer), 0, 0x100, 0, 0};
};

TEST_CASE_METHOD(Loop, "a send doorbell counts only on the QP's own UAR") {
  write_send(qp, with(inline_send(7), 8, 0xc));
  store(2, uar + 0x1014, {0x4800});
  CHECK(received() == 0);
  ring(qp);
  CHECK(received() == 7);
  CHECK(cqe(0) == Words{0x48, 0, 0x48, 1, 0, 4, 0, 0x01});
  CHECK(cqe(1) == Words{0x48, 0, 0, 0, 0, 4, 0, 0x4a});
}

TEST_CASE_METHOD(Loop, "a send doorbell before RTS is dropped, and its WQE waits for the next") {
  const Words mailbox = qp_mailbox(qp);
  REQUIRE(command(to_rst_qp, qp.number) == ok);
  write_send(qp, inline_send(7));
  for (const Op step : {rst2init_qp, init2rtr_qp}) {
    REQUIRE(command(step, qp.number, mailbox) == ok);
    ring(qp);
    run();
  }
  REQUIRE(command(rtr2rts_qp, qp.number, mailbox) == ok);
  CHECK(received() == 0);
  ring(qp);
  CHECK(received() == 7);
}

TEST_CASE_METHOD(Loop, "a BlueFlame burst stands in for the ring's WQE if it arrives whole") {
  // The two copies differ here only to show which one is used.
  write_send(qp, inline_send(1));
  const Words burst = with(inline_send(2), 4, 0x4802);
  const auto store_piece = [&](std::uint32_t half, std::size_t piece) {
    store(2, blueflame + half + 8 * piece, {burst[2 * piece], burst[2 * piece + 1]});
  };
  const std::uint32_t half = GENERATE(0U, 256U);

  SECTION("in one store") {
    store(2, blueflame + half, burst);
    CHECK(received() == 2);
  }
  SECTION("eight bytes at a time, among another context's stores") {
    for (std::size_t piece = 0; piece < 8; ++piece) {
      store_piece(half, piece);
      store(2, blueflame + 0x1000 + 8 * piece, {0x0a, 0x4904});
    }
    CHECK(received() == 2);
  }
  SECTION("out of order, it is a plain doorbell") {
    for (const std::size_t piece : {0, 2, 1, 3}) store_piece(half, piece);
    CHECK(received() == 1);
  }
}

TEST_CASE_METHOD(Loop, "arming a CQ gives one event") {
  store(2, uar + 0x20, {0x11000000 | cqn, 0});  // solicited completions only
  const auto send = [&](std::uint32_t flags) {
    post_receive(qp, receive);
    write_send(qp, with(inline_send(1), 8, flags));
    ring(qp);
    run();
  };
  send(0);
  CHECK(interrupts == 0);
  send(2);
  CHECK(interrupts == 1);
  CHECK(eqe(0) == Words{0, cqn, 0, 0, 0, 0, 0, 0});
  send(2);
  CHECK(eqe(1).back() == 0x80);
  store(2, uar + 0x20, {0x22000000 | cqn, 3});
  send(0);
  CHECK(eqe(1) == Words{0, cqn, 0, 0, 0, 0, 0, 0});
}

TEST_CASE_METHOD(Loop, "a malformed WQE completes with a local operation error") {
  write_send(qp, {0x07, 1, 0, 0});
  ring(qp);
  run();
  CHECK(cqe(0) == Words{0x48, 0, 0, 0, 0, 0, 0x02, 0x5e});
  CHECK(cqe(1) == Words{0x48, 0, 0, 0, 0, 0, 0x05, 0x1e});
}

TEST_CASE_METHOD(Loop, "QP1 sends the datagram that its MLX WQE spells out") {
  Qp gsi = open_qp(0x42, mlx, 0);
  post_receive(gsi, receive);
  const std::uint64_t mad = allocate(4096);
  poke(mad, {0x01070203});
  write_send(gsi, {0x0000000a, 0x00000005, 0x00000000, 0x00010000,  // MLX segment
                   0x8000001c, 0x00020001, 0x00480000,              // LRH
                   0x6400ffff, 0x00000001, 0x00000000,              // BTH
                   0x80010000, 0x00000001,                          // DETH
                   0x00000100, 0x00008000, high(mad), low(mad),     // by the reserved lkey
                   0x80000004, 0x00000000});
  ring(gsi);
  run();
  CHECK(cqe(0) == Words{0x42, 0, 1, 1, 0, 40 + 256, 0, 0x01});
  CHECK(peek(buffer + 40, 4) == Words{0x01070203});
}

}  // namespace
}  // namespace hcasim::mlx4::test
