#include "driver_shim/checker/key_historian.h"

#include <catch2/catch.hpp>

namespace hcasim::checker {
namespace {

using Catch::Contains;

// Two regions hold one entry of the key table in turn.
struct ReusedEntry {
  ReusedEntry() {
    historian.watch(hca::Lid{1}, "card", Clock::from_megahertz(1), probes);
    historian.narrate_to([this](const std::string& story) { told.push_back(story); });
    change(hca::KeyChange::installed, earlier);
    change(hca::KeyChange::removed, earlier);
    change(hca::KeyChange::installed, present);
  }

  void change(hca::KeyChange what, hca::Key key) {
    hca::KeyChanged event{.change = what};
    event.entry.key = key;
    event.entry.state = hca::KeyState::valid;
    probes.key_changed.emit(event);
  }

  const hca::Key earlier = hca::with_tag(hca::Key{}, 1);
  const hca::Key present = hca::with_tag(hca::Key{}, 2);
  hca::Probes probes;
  KeyHistorian historian;
  std::vector<std::string> told;
};

TEST_CASE_METHOD(ReusedEntry, "a key's history leaves out the objects that had its entry before") {
  probes.key_refused.emit({.fault = hca::KeyFault::out_of_bounds, .key = present});
  CHECK_THAT(historian.explain(), Contains("the key's history") &&
                                      Contains("registered with tag 0x02") &&
                                      !Contains("deregistered"));
}

TEST_CASE_METHOD(ReusedEntry, "a stale key's history reaches back to its own object") {
  probes.key_refused.emit({.fault = hca::KeyFault::stale_tag, .key = earlier});
  CHECK_THAT(historian.explain(), Contains("registered with tag 0x01") && Contains("deregistered"));
}

TEST_CASE_METHOD(ReusedEntry, "a listener hears a QP's first refusal, and again after a reset") {
  const hca::KeyRefused refusal{.fault = hca::KeyFault::stale_tag, .key = earlier};
  probes.key_refused.emit(refusal);
  probes.key_refused.emit(refusal);
  CHECK(told == std::vector{historian.explain()});
  probes.qp_state_changed.emit({.to = hca::QpState::reset});
  probes.key_refused.emit(refusal);
  CHECK(told.size() == 2);
}

}  // namespace
}  // namespace hcasim::checker
