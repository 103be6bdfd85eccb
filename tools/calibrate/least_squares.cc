#include "tools/calibrate/least_squares.h"

#include <cminpack.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <numeric>
#include <span>

namespace hcasim::tools::calibrate {
namespace {

// Slopes are taken over a fifth or so of a value, which is many times the model's own steps.
constexpr double slope_step = 0.2;
// Doubling a value costs as much as an error of 1.4% in one row.
constexpr double prior_weight = 0.02;
// An unknown is fitted if doubling it moves some row by 3%, in a way that the others cannot.
constexpr double least_effect = 0.045;
// The search ends when a step gains less than this share of the sum of squares.
constexpr double least_gain = 0.05;
constexpr int most_steps = 12;

double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double largest_effect(const Vector& column) {
  double largest = 0;
  for (const double slope : column) largest = std::max(largest, std::abs(slope));
  return largest;
}

// Leaves of each column what the one at `index` cannot explain.
void project_out(std::size_t index, std::vector<Vector>& columns) {
  const Vector pivot = columns[index];
  const double length = dot(pivot, pivot);
  if (length == 0) return;
  for (Vector& column : columns) {
    const double share = dot(column, pivot) / length;
    for (std::size_t row = 0; row < column.size(); ++row) column[row] -= share * pivot[row];
  }
}

// Gram-Schmidt with pivoting: adds the first of the strong unknowns, while any says something new.
void identify(std::vector<Vector> columns, std::vector<bool>& identified) {
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (identified[index]) project_out(index, columns);
  }
  for (;;) {
    const double strongest = largest_effect(std::ranges::max(columns, {}, largest_effect));
    if (strongest < least_effect) return;
    const auto chosen = std::ranges::find_if(columns, [&](const Vector& column) {
      return largest_effect(column) >= std::max(least_effect, strongest / 3);
    });
    const std::size_t index = chosen - columns.begin();
    identified[index] = true;
    project_out(index, columns);
  }
}

// MINPACK's Levenberg-Marquardt, with a row of the prior for each unknown after those of the data.
class Search {
 public:
  Search(const std::vector<Unknown>& unknowns, std::size_t rows, const Residuals& residuals)
      : unknowns_{unknowns}, rows_{rows}, residuals_{residuals}, identified_(unknowns.size()) {}

  Solution run() {
    const int n = static_cast<int>(unknowns_.size());
    const int m = static_cast<int>(rows_) + n;
    Vector x(n), errors(m), jacobian(errors.size() * x.size()), scale(n, 1.0);
    Vector qtf(n), work1(n), work2(n), work3(n), work4(m);
    std::vector<int> pivots(n);
    int evaluations = 0;
    int jacobians = 0;
    constexpr int given_scale = 2;
    constexpr double first_stride = 1.5;
    constexpr double least_stride = 0.02;
    lmder(&Search::call, this, m, n, x.data(), errors.data(), jacobian.data(), m, least_gain,
          least_stride, 0, most_steps, scale.data(), given_scale, first_stride, 0, &evaluations,
          &jacobians, pivots.data(), qtf.data(), work1.data(), work2.data(), work3.data(),
          work4.data());
    if (failure_) std::rethrow_exception(failure_);
    return {bounded(x), identified_};
  }

 private:
  // No exception may pass through C.
  static int call(void* self, int m, int n, const double* x, double* errors, double* jacobian,
                  int /*stride*/, int wanted) {
    Search& search = *static_cast<Search*>(self);
    const Vector point = search.bounded({x, x + n});
    try {
      if (wanted == 1) search.evaluate(point, {errors, errors + m});
      if (wanted == 2) search.differentiate(point, {errors, errors + m}, jacobian);
      return 0;
    } catch (...) {
      search.failure_ = std::current_exception();
      return -1;
    }
  }

  Vector bounded(Vector x) const {
    for (std::size_t i = 0; i < x.size(); ++i)
      x[i] = std::clamp(x[i], unknowns_[i].low, unknowns_[i].high);
    return x;
  }

  void evaluate(const Vector& point, std::span<double> errors) const {
    std::ranges::copy(residuals_({point}).front(), errors.begin());
    for (std::size_t i = 0; i < point.size(); ++i) errors[rows_ + i] = prior_weight * point[i];
  }

  // Upward if there is room, and far enough for the model to notice.
  static double neighbour(const Unknown& unknown, double x) {
    const double step = x + slope_step <= unknown.high ? slope_step : -slope_step;
    double next = x + step;
    while (unknown.snap(next) == unknown.snap(x) && next > unknown.low && next < unknown.high)
      next += step;
    return std::clamp(next, unknown.low, unknown.high);
  }

  std::vector<Vector> slopes(const Vector& point, std::span<const double> errors) const {
    std::vector<Vector> neighbours(point.size(), point);
    for (std::size_t i = 0; i < point.size(); ++i)
      neighbours[i][i] = neighbour(unknowns_[i], point[i]);
    std::vector<Vector> columns = residuals_(neighbours);
    for (std::size_t i = 0; i < point.size(); ++i) {
      const double step = unknowns_[i].snap(neighbours[i][i]) - unknowns_[i].snap(point[i]);
      for (std::size_t row = 0; row < rows_; ++row) {
        columns[i][row] = step == 0 ? 0 : (columns[i][row] - errors[row]) / step;
      }
    }
    return columns;
  }

  // An unknown whose column is zero stays where it is: one that is not identified, or that presses
  // against a bound.
  void differentiate(const Vector& point, std::span<const double> errors, double* jacobian) {
    const std::vector<Vector> columns = slopes(point, errors);
    identify(columns, identified_);
    for (std::size_t i = 0; i < point.size(); ++i) {
      const std::span<double> column{jacobian + i * errors.size(), errors.size()};
      std::ranges::fill(column, 0.0);
      const bool wants_less = dot(columns[i], errors) > 0;
      const bool pressed =
          wants_less ? point[i] <= unknowns_[i].low : point[i] >= unknowns_[i].high;
      if (!identified_[i] || pressed) continue;
      std::ranges::copy(columns[i], column.begin());
      column[rows_ + i] = prior_weight;
    }
  }

  const std::vector<Unknown>& unknowns_;
  std::size_t rows_;
  const Residuals& residuals_;
  std::vector<bool> identified_;
  std::exception_ptr failure_;
};

}  // namespace

Solution minimise(const std::vector<Unknown>& unknowns, std::size_t rows,
                  const Residuals& residuals) {
  return Search{unknowns, rows, residuals}.run();
}

}  // namespace hcasim::tools::calibrate
