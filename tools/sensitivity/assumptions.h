#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "scenarios/engine/load/study.h"
#include "tools/report/sensitivity.h"

namespace hcasim::tools {

// The assumed parameters of a scenario's cards, hosts and fabric. Each moves at once on every node
// that takes it from its preset, since those are the same hardware.
class Assumptions {
 public:
  explicit Assumptions(const scenarios::Study& study);

  const std::vector<Assumption>& list() const { return list_; }
  // Whether the shift changes the point's configuration.
  bool reaches(std::size_t point, Shift shift) const;
  // The point with those shifts, and with no bounds on its metrics.
  scenarios::Scenario vary(std::size_t point, const Variant& variant) const;

 private:
  void survey(std::size_t point);
  std::optional<std::size_t> find(const std::string& owner, const presets::Setting& setting) const;
  std::size_t find_or_add(const std::string& owner, const presets::Setting& setting);
  std::string owner_of(const presets::Preset& preset, const presets::Setting& setting) const;
  std::string qualifier_of(std::size_t index) const;
  void choose_labels();

  const scenarios::Study& study_;
  std::vector<Assumption> list_;
  std::map<std::size_t, std::set<const presets::Preset*>> holders_;  // by assumption
  std::vector<std::vector<bool>> in_use_;  // by point, and then by assumption
};

}  // namespace hcasim::tools
