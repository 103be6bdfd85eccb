#include "tools/sensitivity/inquiry.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

namespace hcasim::tools {
namespace {

// Equal differences of unequal doubles disagree in their last bits.
constexpr double rounding_error = 1e-9;

void widen(Range& range, double value) {
  range = {std::min(range.low, value), std::max(range.high, value)};
}

Variant first_of(const Variant& shifts, std::size_t count) {
  return {shifts.begin(), shifts.begin() + static_cast<std::ptrdiff_t>(count)};
}

Ranking ranking_of(const std::set<int>& sides) {
  if (sides.contains(-1) && sides.contains(1)) return Ranking::can_flip;
  if (!sides.contains(0)) return Ranking::holds;
  return sides.size() == 1 ? Ranking::tied : Ranking::can_tie;
}

}  // namespace

Inquiry::Inquiry(Figure figure, Trials& trials, std::size_t assumptions)
    : figure_{std::move(figure)},
      trials_{trials},
      assumptions_{assumptions},
      nominal_{read({}).value()},
      tried_(1) {
  for (std::size_t index = 0; index < assumptions; ++index) {
    for (const End end : {End::low, End::high}) tried_.push_back({{index, end}});
  }
}

std::optional<Reading> Inquiry::read(const Variant& variant) const {
  return figure_.read(trials_, variant);
}

void Inquiry::ask(const Variant& variant) {
  figure_.ask(trials_, variant);
  tried_.push_back(variant);
}

void Inquiry::ask_for_corners() {
  for (const int direction : {-1, 1}) {
    ask(corner(Scale::absolute, direction));
    if (nominal_.percent) ask(corner(Scale::percent, direction));
  }
}

// The strongest shift comes first.
Variant Inquiry::corner(Scale scale, int direction) const {
  const auto push = [&](Shift shift) {
    const Reading reading = read({shift}).value_or(nominal_);
    if (scale == Scale::absolute) return direction * (reading.value - nominal_.value);
    return reading.percent ? direction * (*reading.percent - nominal_.percent.value()) : 0.0;
  };
  Variant shifts;
  for (std::size_t index = 0; index < assumptions_; ++index) {
    const Shift best = std::ranges::max(Shift{index, End::low}, Shift{index, End::high}, {}, push);
    if (push(best) > rounding_error) shifts.push_back(best);
  }
  std::ranges::stable_sort(shifts, std::greater{}, push);
  return shifts;
}

bool Inquiry::flips(const Variant& variant) const {
  const std::optional<Reading> reading = read(variant);
  return figure_.reference && reading && reading->side() == (nominal_.value < 0 ? 1 : -1);
}

// The one that goes furthest comes first.
std::vector<Variant> Inquiry::single_flips() const {
  std::vector<Variant> found;
  for (std::size_t index = 1; index <= 2 * assumptions_; ++index) {
    if (flips(tried_[index])) found.push_back(tried_[index]);
  }
  std::ranges::stable_sort(found, std::greater{},
                           [&](const Variant& shift) { return std::abs(read(shift)->value); });
  return found;
}

std::optional<Inquiry::Bisection> Inquiry::start_bisection() const {
  const auto found = std::ranges::find_if(tried_, [&](const Variant& run) { return flips(run); });
  if (found == tried_.end() || found->size() == 1) return std::nullopt;
  return Bisection{.shifts = *found, .enough = found->size()};
}

bool Inquiry::ask_for_smaller_flip() {
  if (!bisection_) bisection_ = start_bisection();
  if (!bisection_) return false;
  auto& [shifts, too_few, enough, asked] = *bisection_;
  if (asked) (flips(first_of(shifts, *asked)) ? enough : too_few) = *asked;
  asked.reset();
  if (enough - too_few <= 1) return false;
  asked = (too_few + enough) / 2;
  ask(first_of(shifts, *asked));
  return true;
}

std::vector<Effect> Inquiry::drivers() const {
  std::vector<Effect> effects;
  for (std::size_t index = 0; index < assumptions_; ++index) {
    Range range{nominal_.value, nominal_.value};
    const auto value_at = [&](End end) -> std::optional<double> {
      const std::optional<Reading> reading = read({{index, end}});
      if (!reading) return std::nullopt;
      widen(range, reading->value);
      return reading->value;
    };
    Effect effect{index, value_at(End::low), value_at(End::high)};
    effect.swing = range.high - range.low;
    if (effect.swing > rounding_error) effects.push_back(effect);
  }
  std::ranges::stable_sort(effects, std::greater{}, &Effect::swing);
  return effects;
}

Contrast Inquiry::contrast() const {
  Contrast contrast{figure_.reference.value(), nominal_.percent};
  if (nominal_.percent) contrast.percent = Range{*nominal_.percent, *nominal_.percent};
  std::set<int> sides;
  for (const Variant& variant : tried_) {
    const std::optional<Reading> reading = read(variant);
    if (!reading) continue;
    sides.insert(reading->side());
    if (contrast.percent && reading->percent) widen(*contrast.percent, *reading->percent);
  }
  contrast.ranking = ranking_of(sides);
  if (contrast.ranking != Ranking::can_flip) return contrast;
  contrast.flipped_by = bisection_
                            ? std::vector<Variant>{first_of(bisection_->shifts, bisection_->enough)}
                            : single_flips();
  return contrast;
}

Spread Inquiry::conclude() const {
  const Range start{nominal_.value, nominal_.value};
  Spread spread{.metric = figure_.metric,
                .point = figure_.point,
                .nominal = nominal_.value,
                .alone = start,
                .together = start,
                .drivers = drivers()};
  if (figure_.reference) spread.contrast = contrast();
  for (const Variant& variant : tried_) {
    const std::optional<Reading> reading = read(variant);
    if (!reading) continue;
    if (reading->value < spread.together.low) spread.lowest_at = variant;
    if (reading->value > spread.together.high) spread.highest_at = variant;
    widen(spread.together, reading->value);
    if (variant.size() == 1) widen(spread.alone, reading->value);
  }
  return spread;
}

}  // namespace hcasim::tools
