#include <random>

#include "tests/driver_shim/mthca/rig.h"
#include "tests/support/printing.h"

namespace hcasim::mthca::test {
namespace {

using namespace verbs;

// Receives of five slots, in a QP's own queue or an SRQ.
struct Receiver {
  Receiver(Rig& rig, bool shared)
      : srq{shared ? &rig.make_srq(5) : nullptr},
        loop{rig.make_loop({.capacity = {8, 5}, .srq = srq})},
        buffers{rig.context().make_region(4096)} {
    rig.engine().probes().receive_unlinked.attach(
        [this](const hca::ReceiveUnlinked& event) { unlinked.push_back(event.slot); });
  }

  void post(std::uint64_t id) const {
    const ReceiveRequest request{id, {buffers.sge(id % 256 * 8, 8)}};
    REQUIRE((srq != nullptr ? srq->post_receive(request) : loop.receiver.post_receive(request)) ==
            Errno::ok);
  }

  void send() const {
    REQUIRE(loop.sender.post_send({.local = {buffers.sge(4000, 8)}}) == Errno::ok);
    REQUIRE(loop.send_cq.wait().value().status == Status::success);
  }

  provider::Srq* srq;
  Loop loop;
  Region buffers;
  std::vector<std::uint32_t> unlinked;
};

TEST_CASE("linked in time, receives complete in order however often the queue runs empty") {
  const bool shared = GENERATE(false, true);
  // Linking late changes nothing on Arbel.
  const bool tavor = GENERATE(true, false);
  Rig rig{tavor ? Chip::tavor : Chip::arbel,
          tavor ? ReceiveLinking::prelinked : ReceiveLinking::late};
  rig.run([&] {
    const Receiver receiver{rig, shared};
    std::mt19937 random{1};
    std::uint64_t posted = 0;
    for (std::uint64_t received = 0; received < 200;) {
      if (posted == received || (posted - received < 5 && random() % 2 == 0)) {
        receiver.post(posted++);
        continue;
      }
      receiver.send();
      REQUIRE(receiver.loop.receive_cq.wait().value().id == received++);
    }
    CHECK(receiver.unlinked.empty());
  });
}

TEST_CASE("a receive that links to itself does not lend its size to the next") {
  Rig rig{Chip::tavor};
  rig.run([&] {
    const Loop loop = rig.make_loop({.capacity = {.receive_requests = 1}});
    const Region data = rig.context().make_region(8);
    for (const SgeList& sges : {SgeList{}, SgeList{data.whole()}}) {
      REQUIRE(loop.receiver.post_receive({1, sges}) == Errno::ok);
      REQUIRE(loop.sender.post_send({.local = sges}) == Errno::ok);
      CHECK(drain(loop.receive_cq).size() == 1);
    }
  });
}

TEST_CASE("linked late, Tavor goes back to slot 0 once its queue has run empty") {
  const bool shared = GENERATE(false, true);
  Rig rig{Chip::tavor, ReceiveLinking::late};
  rig.run([&] {
    const Receiver receiver{rig, shared};
    receiver.post(0);
    receiver.send();
    CHECK(drain(receiver.loop.receive_cq) == std::vector<std::uint64_t>{0});
    CHECK(receiver.unlinked == std::vector<std::uint32_t>{0});

    receiver.post(1);
    receiver.send();
    settle();
    CHECK(rig.read(receiver.loop.receive_cq.buffer() + (32 + 24), 4) == Words{0});
    CHECK_THROWS_WITH(receiver.loop.receive_cq.poll(), Catch::Contains("WQE at 0x0"));
  });
}

TEST_CASE("linked late, Tavor works for as long as its queue stays full") {
  Rig rig{Chip::tavor, ReceiveLinking::late};
  rig.run([&] {
    const Receiver receiver{rig, false};
    for (std::uint64_t id = 0; id < 4; ++id) receiver.post(id);
    for (std::uint64_t id = 0; id < 20; ++id) {
      receiver.post(id + 4);
      receiver.send();
      REQUIRE(receiver.loop.receive_cq.wait().value().id == id);
    }
    CHECK(receiver.unlinked.empty());
  });
}

}  // namespace
}  // namespace hcasim::mthca::test
