#pragma once

#include <functional>
#include <vector>

// Least squares for a model that is slow to run, responds in steps, and has more unknowns than
// the data can tell apart.
namespace hcasim::tools::calibrate {

using Vector = std::vector<double>;

// The logarithm of a factor, which starts at 0.
struct Unknown {
  double low = 0;   // at most 0
  double high = 0;  // at least 0
  // The nearest that the model can take, such as a whole number of cycles.
  std::function<double(double)> snap = [](double x) { return x; };
};

// The relative errors at each of some points: either one, or the neighbours of the last such one,
// of which the nth differs from it in the nth unknown.
using Residuals = std::function<std::vector<Vector>(const std::vector<Vector>& points)>;

struct Solution {
  Vector point;
  std::vector<bool> identified;  // the others have stayed at 0
};

// Keeps within the bounds, and leans toward 0. Of unknowns with like effects, it takes the first.
Solution minimise(const std::vector<Unknown>& unknowns, std::size_t rows,
                  const Residuals& residuals);

}  // namespace hcasim::tools::calibrate
