#include <array>
#include <vector>

#include "tests/models/mlx4/traffic.h"

namespace hcasim::mlx4::test {
namespace {

using namespace std::chrono_literals;
using Mode = sim::Scheduler::Mode;

// When each DMA write lands, in a run that uses whatever has a wake-up of its own.
std::vector<Time> write_times(Mode mode) {
  Traffic rig{mode};
  std::vector<Time> times;
  rig.host.pcie().written().attach(
      [&](const auto& /*write*/) { times.push_back(rig.simulation.now()); });

  Srq srq{0x40, rig.map_page()};
  Qp qp{.number = 0x48, .peer = 0x48, .page = rig.map_page(), .srq = srq.number};
  REQUIRE(rig.command(sw2hw_srq, srq.number, Rig::srq_context(srq)) == ok);
  REQUIRE(rig.command(arm_srq, srq.number, 1) == ok);
  REQUIRE(rig.restart(qp));
  REQUIRE(rig.command(modify_cq | 1 << 12, Rig::cqn, sparse(64, {{0x10, 5 << 16 | 9}})) == ok);
  rig.store(2, Rig::uar + 0x20, {0x12000000 | Rig::cqn, 0});
  rig.post_receive(srq, 0, 1, rig.segment());
  rig.send(qp, 7, Traffic::signalled);

  const Page ring = rig.map_page();
  REQUIRE(rig.command(modify_cq, Rig::cqn, sparse(64, {{0x0c, 5 << 24}, {0x1c, ring.mtt}})) == ok);
  REQUIRE(rig.command(rts2sqd_qp, qp.number | 1U << 31, Rig::qp_mailbox(qp)) == ok);
  REQUIRE(rig.command(to_err_qp, qp.number) == ok);
  const std::array<hca::Fault, 2> faults{hca::PortDownFault{3us, 4us}, hca::FatalFault{12us}};
  rig.card.engine().arm_faults(faults);
  rig.run();
  CHECK(rig.events() ==
        Words{0x14, 0x40, 0, Rig::cqn, 0x03, 0x48, 0x13, 0x48, 0x09, 0, 0x09, 0, 0x08, 0});
  return times;
}

TEST_CASE("skipping idle cycles moves no event of an SRQ, a CQ or a fault") {
  CHECK(write_times(Mode::skip_idle_cycles) == write_times(Mode::every_cycle));
}

}  // namespace
}  // namespace hcasim::mlx4::test
