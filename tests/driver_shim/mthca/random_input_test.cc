#include <random>

#include "driver_shim/mthca/geometry.h"
#include "tests/driver_shim/mthca/rig.h"
#include "tests/support/printing.h"

namespace hcasim::mthca::test {
namespace {

using namespace verbs;

// A faulty program. Most of its words are small, or are real keys and addresses, so that they get
// past the card's first checks.
class Scribbler {
 public:
  Scribbler(Rig& rig, std::uint32_t seed)
      : rig_{rig},
        random_{seed},
        data_{rig.context().make_region(4096, hcasim::test::all_rights)} {}

  void spoil(const provider::Qp& qp) {
    Words words(buffer_bytes(qp.spec()) / 4);
    std::ranges::generate(words, [this] { return word(); });
    rig_.context().memory().write(qp.spec().buffer, bytes_of(words));
    rig_.context().memory().write(qp.spec().doorbell_record, bytes_of({word()}));
  }

  void ring(std::uint32_t offset, std::uint32_t high, std::uint32_t low) {
    rig_.host().pcie().mmio_write(2, rig_.context().info().uar_page + offset,
                                  bytes_of({high, low}));
    sim::sleep_for(std::chrono::microseconds{below(8)});
  }

  std::uint32_t below(std::uint32_t limit) { return static_cast<std::uint32_t>(random_() % limit); }

  std::uint32_t word() {
    switch (below(7)) {
      case 0: return raw(data_.key);
      case 1: return static_cast<std::uint32_t>(raw(data_.address) >> 32);
      case 2: return static_cast<std::uint32_t>(raw(data_.address));
      case 3: return 0x8000'0000 | below(80);
      case 4: return below(5);
      case 5: return below(3) << 24 | below(16) << 6 | (8 + below(11));
      default: return static_cast<std::uint32_t>(random_());
    }
  }

 private:
  Rig& rig_;
  std::mt19937 random_;
  Region data_;
};

void misuse(Rig& rig, Scribbler& scribbler, const QpConfig& config) {
  provider::Cq& cq = rig.make_cq(63);
  provider::Qp& qp = rig.make_qp(cq, config);
  const ConnectionSettings settings{.rnr_retry = 1, .max_rd_atomic = 4, .max_dest_rd_atomic = 4};
  if (config.service != Service::ud)
    REQUIRE(qp.connect(settings, {qp.lid(), qp.number()}) == Errno::ok);
  scribbler.spoil(qp);
  const std::uint32_t number = raw(qp.number()) << 8;
  for (int round = 0; round < 8; ++round) {
    const std::uint32_t receiver = config.srq == nullptr ? number : raw(config.srq->number()) << 8;
    scribbler.ring(0x18, scribbler.word(), receiver | scribbler.below(4));
    scribbler.ring(0x10, scribbler.word(), number | scribbler.below(6));
    scribbler.ring(0x20, scribbler.below(6) << 24 | raw(cq.number()), scribbler.word());
    scribbler.ring(scribbler.below(64), scribbler.word(), scribbler.word());
  }
  REQUIRE(rig.context().driver().destroy_qp(qp.number()) == Errno::ok);
}

TEST_CASE("random WQEs and doorbells leave an InfiniHost working") {
  const Chip chip = GENERATE(Chip::tavor, Chip::arbel);
  Rig rig{chip};
  rig.run([&] {
    const Loop bystander = rig.make_loop();
    Scribbler scribbler{rig, 1};
    for (int round = 0; round < 300; ++round) {
      misuse(rig, scribbler,
             {.service = static_cast<Service>(round % 3),
              .capacity = {1 + scribbler.below(7), 1 + scribbler.below(7)},
              .srq = round % 4 == 0 ? &rig.make_srq(5) : nullptr});
    }
    CHECK(rig.engine().requests_taken(hca::WorkQueue::send) > 200);
    REQUIRE(bystander.receiver.post_receive({7}) == Errno::ok);
    REQUIRE(bystander.sender.post_send({}) == Errno::ok);
    CHECK(drain(bystander.receive_cq) == std::vector<std::uint64_t>{7});
  });
}

}  // namespace
}  // namespace hcasim::mthca::test
