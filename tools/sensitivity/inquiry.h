#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "tools/sensitivity/figure.h"

namespace hcasim::tools {

// The search for one figure's extremes. Each step asks for runs, which must be made before the
// next. The single shifts have been run before the first.
class Inquiry {
 public:
  Inquiry(Figure figure, Trials& trials, std::size_t assumptions);

  // Those at which every assumption is at the end that lowered the figure alone, or raised it.
  void ask_for_corners();
  // If only a corner reverses the ranking, halves the doubt about how many of its strongest shifts
  // that takes. False once there is none.
  bool ask_for_smaller_flip();

  Spread conclude() const;

 private:
  enum class Scale { absolute, percent };

  // A set of shifts, of which the first `too_few` do not reverse the ranking and `enough` do.
  struct Bisection {
    Variant shifts;
    std::size_t too_few = 1;
    std::size_t enough = 0;
    std::optional<std::size_t> asked;
  };

  std::optional<Reading> read(const Variant& variant) const;
  void ask(const Variant& variant);
  Variant corner(Scale scale, int direction) const;
  bool flips(const Variant& variant) const;
  std::vector<Variant> single_flips() const;
  std::optional<Bisection> start_bisection() const;
  std::vector<Effect> drivers() const;
  Contrast contrast() const;

  Figure figure_;
  Trials& trials_;
  std::size_t assumptions_;
  Reading nominal_;
  std::vector<Variant> tried_;  // the nominal run, the single shifts and then the rest
  std::optional<Bisection> bisection_;
};

}  // namespace hcasim::tools
