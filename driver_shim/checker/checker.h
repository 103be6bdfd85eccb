#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "driver_shim/checker/finding.h"
#include "models/hca/events.h"

namespace hcasim::checker {

// Judges providers by what their cards state, and keeps the findings. It only watches.
class Checker {
 public:
  // The probes must not emit once the checker is gone.
  void watch(const std::string& node, hca::Probes& probes);
  // A repeat on the same queue is only counted.
  void report(Finding finding);

  // In the order in which they were first found.
  const std::vector<Finding>& findings() const { return findings_; }

 private:
  using Number = std::optional<std::uint32_t>;
  using Subject = std::tuple<Rule, std::string, Number, Number>;  // with the node, QP and SRQ

  std::vector<Finding> findings_;
  std::map<Subject, std::size_t> positions_;
};

}  // namespace hcasim::checker
