#include "tools/calibrate/calibration.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "tools/calibrate/knobs.h"
#include "tools/calibrate/least_squares.h"

namespace hcasim::tools::calibrate {
namespace {

// Beyond these, a fit is called poor.
constexpr double fair_mean_error = 0.05;
constexpr double fair_worst_error = 0.15;

// Longer messages add nothing but the speed of the path, and take most of the time to simulate.
constexpr std::uint32_t longest_fitted_bytes = 16 * KiB;

// Of each test, the rows up to the first that is that long.
std::vector<Measurement> rows_to_fit(const std::vector<Measurement>& sorted) {
  std::vector<Measurement> chosen;
  std::set<Trial> complete;
  for (const Measurement& row : sorted) {
    Trial sweep = row.trial;
    sweep.size = 0;
    if (complete.contains(sweep)) continue;
    chosen.push_back(row);
    if (row.trial.size >= longest_fitted_bytes) complete.insert(sweep);
  }
  return chosen;
}

Unknown unknown_of(const Knob& knob) {
  const Quantity& lead = knob.quantities.front();
  return {std::log(lead.low / lead.start), std::log(lead.high / lead.start), [&lead](double x) {
            return std::log(lead.nearest(lead.start * std::exp(x)) / lead.start);
          }};
}

// The model's errors at settings of the knobs.
class KnobModel {
 public:
  KnobModel(Testbed start, const std::vector<Knob>& knobs, std::vector<Measurement> rows,
            unsigned jobs)
      : start_{std::move(start)}, knobs_{knobs}, rows_{std::move(rows)}, jobs_{jobs} {}

  std::size_t rows() const { return rows_.size(); }

  Testbed testbed_at(const Vector& point) const {
    Testbed testbed = start_;
    for (std::size_t index = 0; index < knobs_.size(); ++index) {
      if (point[index] == 0) continue;
      for (const Quantity& quantity : knobs_[index].quantities) {
        testbed.set(quantity.parameter, quantity.spell(quantity.start * std::exp(point[index])));
      }
    }
    return testbed;
  }

  // A single point is run in full. Several are its neighbours, each a step of one knob, and for
  // those only the kind of row that the knob moves is run again.
  std::vector<Vector> errors_at(const std::vector<Vector>& points) {
    const bool are_neighbours = points.size() > 1;
    std::vector<Vector> errors(points.size(), are_neighbours ? last_errors_ : Vector(rows()));
    std::vector<Testbed> testbeds;
    for (const Vector& point : points) testbeds.push_back(testbed_at(point));
    std::vector<Experiment> experiments;
    std::vector<double*> results;
    for (std::size_t point = 0; point < points.size(); ++point) {
      for (std::size_t row = 0; row < rows(); ++row) {
        if (are_neighbours && !moves(knobs_[point], rows_[row])) continue;
        experiments.push_back({&testbeds[point], &rows_[row]});
        results.push_back(&errors[point][row]);
      }
    }
    const std::vector<double> values = simulate(experiments, jobs_);
    for (std::size_t index = 0; index < values.size(); ++index) {
      *results[index] = std::log(values[index] / experiments[index].row->value);
    }
    if (!are_neighbours) last_errors_ = errors.front();
    return errors;
  }

 private:
  static bool moves(const Knob& knob, const Measurement& row) {
    return row.trial.is_bandwidth() ? knob.moves_bandwidth : knob.moves_latency;
  }

  Testbed start_;
  const std::vector<Knob>& knobs_;
  std::vector<Measurement> rows_;
  unsigned jobs_;
  Vector last_errors_;
};

FittedValue fitted_value(const Quantity& quantity, double wanted, std::string basis) {
  const double value = quantity.nearest(wanted);
  const bool at_bound =
      value != quantity.start && (value == quantity.low || value == quantity.high);
  return {quantity.parameter, quantity.spell(wanted), std::move(basis), at_bound};
}

void add_fitted_knob(const Knob& knob, double x, Calibration& calibration) {
  const Quantity& lead = knob.quantities.front();
  calibration.values.push_back(
      fitted_value(lead, lead.start * std::exp(x), "perftest, in the residuals"));
  for (const Quantity& other : std::span{knob.quantities}.subspan(1)) {
    calibration.values.push_back({other.parameter, other.spell(other.start * std::exp(x)),
                                  fmt::format("scaled with {}", lead.parameter)});
  }
}

void fit_perftest(const std::vector<Measurement>& rows, unsigned jobs,
                  const std::function<void()>& on_step, Calibration& calibration) {
  const std::vector<Knob> knobs = knobs_of(*calibration.base);
  std::vector<Unknown> unknowns;
  for (const Knob& knob : knobs) unknowns.push_back(unknown_of(knob));
  const Testbed before = calibration.surroundings.testbed(*calibration.base);
  KnobModel model{before, knobs, rows_to_fit(rows), jobs};
  const Solution solution =
      minimise(unknowns, model.rows(), [&](const std::vector<Vector>& points) {
        on_step();
        return model.errors_at(points);
      });
  for (std::size_t index = 0; index < knobs.size(); ++index) {
    if (solution.identified[index])
      add_fitted_knob(knobs[index], solution.point[index], calibration);
  }

  on_step();
  const Testbed after = model.testbed_at(solution.point);
  std::vector<Experiment> experiments;
  for (const Measurement& row : rows)
    experiments.insert(experiments.end(), {{&before, &row}, {&after, &row}});
  const std::vector<double> values = simulate(experiments, jobs);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Measurement& row = rows[index];
    calibration.residuals.push_back({row.location, sim::name_of(row.trial.test), row.trial.size,
                                     row.trial.is_bandwidth() ? "Gb/s" : "us", row.value,
                                     values[2 * index], values[2 * index + 1]});
  }
}

// The program measures the key engine's own time, so there is nothing to simulate. The engine
// takes its next operation a cycle after it ends one.
void fit_key_costs(const std::vector<KeyCost>& costs, Calibration& calibration) {
  const double cycle_ns = 1000.0 / calibration.base->config().card.clock_mhz;
  std::map<std::string_view, std::vector<const KeyCost*>> by_parameter;
  for (const KeyCost& cost : costs) by_parameter[cost.parameter].push_back(&cost);
  for (const auto& [parameter, figures] : by_parameter) {
    double total_ns = 0;
    for (const KeyCost* cost : figures) total_ns += cost->nanoseconds;
    const double cycles = total_ns / static_cast<double>(figures.size()) / cycle_ns - 1;
    const Quantity quantity = key_quantity(*calibration.base, parameter);
    calibration.values.push_back(
        fitted_value(quantity, cycles, "hcasim-key-costs, in the residuals"));
    for (const KeyCost* cost : figures) {
      calibration.residuals.push_back({cost->location, cost->operation, 0, "ns", cost->nanoseconds,
                                       (quantity.start + 1) * cycle_ns,
                                       (quantity.nearest(cycles) + 1) * cycle_ns});
    }
  }
}

void add_warnings(Calibration& calibration) {
  const auto size_of_error = [](const Residual& residual) {
    return std::abs(residual.error_after());
  };
  double total = 0;
  for (const Residual& residual : calibration.residuals) total += size_of_error(residual);
  const double mean = total / static_cast<double>(calibration.residuals.size());
  const Residual& worst = *std::ranges::max_element(calibration.residuals, {}, size_of_error);
  if (mean > fair_mean_error || size_of_error(worst) > fair_worst_error) {
    calibration.warnings.push_back(fmt::format(
        "The fit is poor: the mean error is {:.1f}%, and the worst is {:+.1f}%, at {}:{}. Check "
        "the "
        "device, the link and the slot, and that the machines were idle.",
        100 * mean, 100 * worst.error_after(), worst.location.source, worst.location.line));
  }
  for (const FittedValue& value : calibration.values) {
    if (!value.at_bound) continue;
    calibration.warnings.push_back(
        fmt::format("{} stopped at its bound of {}, and may stand in for something else.",
                    value.parameter, value.value));
  }
}

}  // namespace

Calibration fit_preset(const presets::Preset& base, const Surroundings& surroundings,
                       const Readings& readings, unsigned jobs,
                       const std::function<void()>& on_step) {
  Calibration calibration{.base = &base, .surroundings = surroundings};
  if (surroundings.slot_evidence != Evidence::assumed) {
    const bool stated = surroundings.slot_evidence == Evidence::stated;
    calibration.values.push_back(
        {"pcie", surroundings.slot,
         stated ? "stated with --pcie" : "inferred from the speed of long messages"});
  }
  if (!readings.rows.empty()) fit_perftest(readings.rows, jobs, on_step, calibration);
  fit_key_costs(readings.key_costs, calibration);
  add_warnings(calibration);
  return calibration;
}

}  // namespace hcasim::tools::calibrate
