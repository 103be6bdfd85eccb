#include <array>

#include "tests/models/mlx4/traffic.h"

namespace hcasim::mlx4::test {
namespace {

using namespace std::chrono_literals;
using fabric::ib::Operation;
using fabric::ib::Position;

// An RC QP whose peer is the bare port. Its MTU is 1,024, and its PSNs start at 16.
struct Wired : Traffic {
  Wired() {
    Words patient = with(qp_mailbox(qp), 0, 1 << 14);
    REQUIRE(command(rts2rts_qp, qp.number, with(patient, 0x28, 0)) == ok);
  }

  void inject(fabric::ib::Headers headers, std::uint32_t size = 0) {
    headers.destination = fabric::Lid{1};
    headers.source = fabric::Lid{2};
    headers.dest_qp = qp.number;
    remote.queue(fabric::ib::encode(headers, simulation.buffers.take(), size));
  }

  Qp qp = open_qp(0x48, rc, 0x48, 2);
};

TEST_CASE_METHOD(Wired, "a read's responses must be first, middle and last") {
  using enum Position;
  using Order = std::array<Position, 3>;
  const Order sound{first, middle, last};
  const Order order =
      GENERATE_COPY(Order{sound}, Order{middle, middle, last}, Order{first, first, last},
                    Order{first, last, last}, Order{first, middle, middle},
                    Order{only, middle, last}, Order{first, middle, only});
  post(qp, {0x10, 3, signalled, 0, 0, 0, 1, 0, 3072, dma_key, high(buffer), low(buffer)});
  for (std::uint32_t n = 0; n < 3; ++n) {
    inject({.operation = Operation::read_response, .position = order.at(n), .psn = 16 + n}, 1024);
  }
  run();
  CHECK(cqe(0).back() == (order == sound ? 0x50 : 0x5e));
  CHECK(diagnostic(0x34) == (order == sound ? 0 : 1));
}

TEST_CASE_METHOD(Wired, "only responses that leave twice count as retransmitted") {
  std::size_t retransmitted = 0;
  card.engine().probes().packet_sent.attach(
      [&](const hca::PacketSent& sent) { retransmitted += sent.retransmission ? 1 : 0; });
  const fabric::ib::Headers read{.operation = Operation::read_request,
                                 .psn = 16,
                                 .address = allocate(0x10000),
                                 .rkey = dma_key,
                                 .dma_length = 0x10000};
  inject(read);
  run(3us);
  inject(read);
  run(100us);
  CHECK(retransmitted > 0);
  CHECK(retransmitted < 64);
  CHECK(remote.arrivals.size() == 64 + retransmitted);
}

TEST_CASE_METHOD(Wired, "a refusal says whether the read had been answered before") {
  std::vector<bool> duplicates;
  card.engine().probes().key_refused.attach(
      [&](const hca::KeyRefused& refusal) { duplicates.push_back(refusal.duplicate); });
  const bool answered = GENERATE(false, true);
  const fabric::ib::Headers read{.operation = Operation::read_request,
                                 .psn = 16,
                                 .address = buffer,
                                 .rkey = dma_key,
                                 .dma_length = 8};
  if (answered) inject(read);
  run();
  REQUIRE(command(hw2sw_mpt, 0x100) == ok);
  inject(read);
  run();
  CHECK(duplicates == std::vector<bool>{answered});
}

TEST_CASE_METHOD(Wired, "a send queue has drained when what it had started has completed") {
  const bool wants_event = GENERATE(false, true);
  send(qp, 7, signalled);
  REQUIRE(command(rts2sqd_qp, qp.number | (wants_event ? 1U << 31 : 0), qp_mailbox(qp)) == ok);
  send(qp, 8);
  CHECK(state_of(qp) == 7);
  CHECK(events().empty());

  inject({.operation = Operation::ack, .psn = 16, .syndrome = 0x1f});
  run();
  CHECK(state_of(qp) == 5);
  CHECK(events() == (wants_event ? Words{0x03, 0x48} : Words{}));
  CHECK(remote.arrivals.size() == 1);
  REQUIRE(command(sqd2rts_qp, qp.number, qp_mailbox(qp)) == ok);
  run();
  CHECK(remote.arrivals.size() == 2);
}

TEST_CASE_METHOD(Wired, "a packet of another partition is dropped, and a limited member's taken") {
  receive(qp);
  inject({.pkey = 0x8001, .psn = 16});
  run();
  CHECK(is_unwritten(cqe(0)));
  inject({.pkey = 0x7fff, .psn = 16});
  run();
  CHECK(cqe(0).back() == 0x01);
}

TEST_CASE_METHOD(Wired, "a receive may overhang its region as long as its message does not") {
  const std::uint32_t size = GENERATE(8, 12);
  const Words region = sparse(
      64, {{0, 0xf0020f00}, {8, 0x101}, {12, pd}, {16, high(buffer)}, {20, low(buffer)}, {28, 8}});
  REQUIRE(command(sw2hw_mpt, 0x101, region) == ok);
  post_receive(qp, {0x100, 0x10100, high(buffer), low(buffer), 0, 0x100, 0, 0});
  inject({.psn = 16}, size);
  run();
  CHECK(cqe(0)[6] == (size == 8 ? 0 : 0x04));
}

}  // namespace
}  // namespace hcasim::mlx4::test
