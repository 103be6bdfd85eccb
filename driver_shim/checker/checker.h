#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "driver_shim/checker/finding.h"
#include "driver_shim/verbs/attributes.h"
#include "driver_shim/verbs/observer.h"
#include "models/hca/events.h"
#include "models/presets/preset.h"

namespace hcasim::hca {
class Engine;
}
namespace hcasim::host {
class Host;
}

namespace hcasim::checker {

// A card that has booted.
struct CardSite {
  std::string node;
  presets::Family family{};
  host::Host& host;
  hca::Engine& engine;
  const verbs::DeviceAttributes& attributes;
};

// Judges providers by what they do and what their cards state, and keeps the findings. It only
// watches.
class Checker {
 public:
  // The probes must not emit once the checker is gone.
  void watch(const std::string& node, hca::Probes& probes);
  // The observer for the card's driver, which lasts as long as the checker. The card must not run
  // once that is gone.
  verbs::Observer* observe(const CardSite& site);
  // A repeat by the same caller on any queue of the node is only counted. Its message may differ in
  // its numbers.
  void report(Finding finding);

  // In the order in which they were first found.
  const std::vector<Finding>& findings() const { return findings_; }

 private:
  // The rule, the node, the words of the message, and the caller.
  using Subject = std::tuple<Rule, std::string, std::string, std::string>;

  std::vector<Finding> findings_;
  std::map<Subject, std::size_t> positions_;
  std::vector<std::unique_ptr<verbs::Observer>> cards_;
};

}  // namespace hcasim::checker
