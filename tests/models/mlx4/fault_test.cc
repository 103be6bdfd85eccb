#include "tests/models/mlx4/traffic.h"

namespace hcasim::mlx4::test {
namespace {

using namespace std::chrono_literals;

struct Faulty : Traffic {
  void arm(const hca::Fault& fault) { card.engine().arm_faults({&fault, 1}); }

  Qp qp = open_qp(0x48, rc, 0x49);
  Qp peer = open_qp(0x49, rc, 0x48);
};

TEST_CASE_METHOD(Faulty, "the nth send fails with the chosen status, and moves no data") {
  arm(hca::WorkRequestFault{2, hca::Status::rem_abort_err});
  receive(peer, 0);
  receive(peer, 1);
  for (const std::uint32_t payload : {7, 8, 9}) send(qp, payload);
  CHECK(Words{word_at(0), word_at(0x100)} == Words{7, 0});
  CHECK(cqe(1) == Words{0x48, 0, 0, 0, 0, 0, 0x10022, 0x5e});
  CHECK(cqe(2) == Words{0x48, 0, 0, 0, 0, 0, 0x20005, 0x5e});
  CHECK(card.engine().requests_taken(hca::WorkQueue::send) == 3);
}

TEST_CASE_METHOD(Faulty, "the nth receive fails with the chosen status, and its sender is told") {
  arm(hca::WorkRequestFault{1, hca::Status::loc_len_err, hca::WorkQueue::receive});
  receive(peer);
  send(qp, 7);
  CHECK(word_at(0) == 0);
  CHECK(cqe(0) == Words{0x49, 0, 0, 0, 0, 0, 0x01, 0x1e});
  CHECK(cqe(1) == Words{0x48, 0, 0, 0, 0, 0, 0x14, 0x5e});
}

TEST_CASE_METHOD(Faulty, "a port that is down says so, and carries nothing until it is up") {
  Qp outward = open_qp(0x4a, uc, 0x4a, 2);
  arm(hca::PortDownFault{0us, 500us});
  arm(hca::PortDownFault{10us, 10us});
  send(outward, 7);
  CHECK(eqe(0) == Words{0x00090001, 0, 0, 0x10000000, 0, 0, 0, 0});
  CHECK(query(query_port, 1, 4)[0] >> 31 == 0);
  CHECK(remote.arrivals.empty());

  run(500us);
  CHECK(eqe(1) == Words{0x00090004, 0, 0, 0x10000000, 0, 0, 0, 0});
  CHECK(is_unwritten(eqe(2)));
  send(outward, 7);
  CHECK(remote.arrivals.size() == 1);
}

TEST_CASE_METHOD(Faulty, "after a fatal error the card does nothing until it is reset") {
  CHECK(load(0x1f020, 4) == Words{0});
  arm(hca::FatalFault{1us});
  run();
  complete(qp);
  CHECK(events() == Words{0x08, 0});
  CHECK(is_unwritten(cqe(0)));
  CHECK(load(0x1f020, 4) != Words{0});
  CHECK(command(nop) == internal_err);

  reset_chip();
  CHECK(load(0x1f020, 4) == Words{0});
  CHECK(command(nop) == ok);
}

}  // namespace
}  // namespace hcasim::mlx4::test
