#include "driver_shim/checker/checker.h"

#include <catch2/catch.hpp>

namespace hcasim::checker {
namespace {

TEST_CASE("the checker counts a repeat on any queue of a node, and keeps the first") {
  hca::Probes left;
  hca::Probes right;
  Checker checker;
  checker.watch("left", left);
  checker.watch("right", right);
  left.receive_unlinked.emit({.cycle = 10, .queue = hca::Qpn{0x48}, .slot = 3});
  left.receive_unlinked.emit({.cycle = 20, .queue = hca::Srqn{0x48}, .slot = 4});
  right.receive_unlinked.emit({.cycle = 30, .queue = hca::Qpn{0x48}, .slot = 5});
  left.receive_unlinked.emit({.cycle = 40, .queue = hca::Qpn{0x49}, .slot = 6});

  const std::vector<Finding>& findings = checker.findings();
  REQUIRE(findings.size() == 3);
  CHECK(to_string(findings[0]) ==
        "tavor-recv-unlinked: receive WQE 3 of QP 0x48 had no valid next address in nda_op when "
        "the card fetched it, so the card will take WQE 0 next (on left, QP 0x48, slot 3, 2 times, "
        "first at cycle "
        "10)");
  CHECK(findings[1].srq == 0x48);
  CHECK(findings[1].count == 1);
  CHECK(findings[2].node == "right");
}

}  // namespace
}  // namespace hcasim::checker
