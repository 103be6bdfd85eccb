#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tools/accuracy/catalogue.h"

namespace hcasim::tools::accuracy {

// Of a simulated row, in per cent of the published figure. Positive if ours is the larger.
double error_of(const Row& row);

// The absolute errors, in per cent, of a group's rows of one use.
struct Errors {
  bool is_within(const Bounds& bounds) const;
  // "latency.fit"
  std::string key() const;

  const Group* group = nullptr;
  Use use = Use::fit;
  std::size_t rows = 0;
  double mean = 0;
  double worst = 0;
  std::string worst_id;
};

// In the order of the groups, with `fit` before `check`. Outliers are left out.
std::vector<Errors> summarize(const Catalogue& catalogue);

// The text of a file of ceilings just above these errors, and no higher than a target that is met.
std::string record_ceilings(const std::vector<Errors>& summary);

// A sentence for each error that is above its ceiling, or has none. `bytes` are those of a file of
// ceilings, which messages call `source`. Throws LoadError.
std::vector<std::string> check_ceilings(const std::vector<Errors>& summary, std::string_view bytes,
                                        const std::string& source);

}  // namespace hcasim::tools::accuracy
