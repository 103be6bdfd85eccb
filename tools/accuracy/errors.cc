#include "tools/accuracy/errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "scenarios/engine/load/field.h"

namespace hcasim::tools::accuracy {
namespace {

Errors errors_of(const Catalogue& catalogue, const Group& group, Use use) {
  Errors errors{.group = &group, .use = use};
  double sum = 0;
  for (const Series& series : catalogue.series) {
    for (const Row& row : series.rows) {
      if (!row.simulated || row.group != group.key || row.use != use) continue;
      const double error = std::abs(error_of(row));
      sum += error;
      if (++errors.rows == 1 || error > errors.worst) {
        errors.worst = error;
        errors.worst_id = row.id;
      }
    }
  }
  if (errors.rows > 0) errors.mean = sum / static_cast<double>(errors.rows);
  return errors;
}

// The margin lets a change move a few cycles without a new record.
double ceiling_over(double error, std::optional<double> target) {
  constexpr double margin = 0.2;
  const double ceiling = std::ceil((error + margin) * 10) / 10;
  return target && error <= *target ? std::min(ceiling, *target) : ceiling;
}

}  // namespace

double error_of(const Row& row) { return 100 * (row.simulated.value() / row.published - 1); }

bool Errors::is_within(const Bounds& bounds) const {
  return mean <= bounds.mean.value_or(mean) && worst <= bounds.worst.value_or(worst);
}

std::string Errors::key() const { return fmt::format("{}.{}", group->key, sim::name_of(use)); }

std::vector<Errors> summarize(const Catalogue& catalogue) {
  std::vector<Errors> summary;
  for (const Group& group : catalogue.groups) {
    if (group.is_outlier) continue;
    for (const Use use : {Use::fit, Use::check}) {
      Errors errors = errors_of(catalogue, group, use);
      if (errors.rows > 0) summary.push_back(std::move(errors));
    }
  }
  return summary;
}

std::string record_ceilings(const std::vector<Errors>& summary) {
  std::string text =
      "# The most that each group's absolute errors may be, in per cent. Written by\n"
      "# `tools/accuracy/run --record`. A commit that raises one says why.\n"
      "version: 1\n"
      "ceilings:\n";
  for (const Errors& errors : summary) {
    const Bounds target = errors.group->target.value_or(Bounds{});
    text += fmt::format("  {}: {{mean: {:.1f}, worst: {:.1f}}}\n", errors.key(),
                        ceiling_over(errors.mean, target.mean),
                        ceiling_over(errors.worst, target.worst));
  }
  return text;
}

std::vector<std::string> check_ceilings(const std::vector<Errors>& summary, std::string_view bytes,
                                        const std::string& source) {
  const scenarios::ValuePtr document = parse_versioned(bytes, source);
  const scenarios::Field ceilings = scenarios::Field{"the file", *document}["ceilings"];
  std::vector<std::string> complaints;
  for (const Errors& errors : summary) {
    const std::string key = errors.key();
    const scenarios::Field ceiling = ceilings[key];
    if (!ceiling) {
      complaints.push_back(fmt::format("{} has no ceiling in {}", key, source));
      continue;
    }
    if (const double most = ceiling["mean"].real(); errors.mean > most) {
      complaints.push_back(fmt::format("{}: the mean error is {:.2f}%, above its ceiling of {}%",
                                       key, errors.mean, most));
    }
    if (const double most = ceiling["worst"].real(); errors.worst > most) {
      complaints.push_back(fmt::format("{}: the error of {} is {:.2f}%, above its ceiling of {}%",
                                       key, errors.worst_id, errors.worst, most));
    }
  }
  return complaints;
}

}  // namespace hcasim::tools::accuracy
