#include "tools/sensitivity/search.h"

#include <algorithm>
#include <set>

#include "tools/sensitivity/figure.h"
#include "tools/sensitivity/inquiry.h"

namespace hcasim::tools {
namespace {

using Points = std::set<std::size_t>;

Points points_of(const std::vector<Figure>& figures) {
  Points points;
  for (const Figure& figure : figures) {
    points.insert(figure.point);
    if (figure.reference) points.insert(*figure.reference);
  }
  return points;
}

// A capacity matters only to a run that fills it. Few are filled, so those of a kind are first
// shifted all at once.
std::vector<Variant> batches_of_capacities(const std::vector<Assumption>& assumptions) {
  std::vector<Variant> batches;
  for (const std::string_view kind : {"_fifo", "_cache", "_buffer"}) {
    for (const End end : {End::low, End::high}) {
      Variant& batch = batches.emplace_back();
      for (std::size_t index = 0; index < assumptions.size(); ++index) {
        if (assumptions[index].name.ends_with(kind)) batch.push_back({index, end});
      }
    }
  }
  return batches;
}

void rule_out_idle_capacities(const Points& points, const Assumptions& assumptions,
                              Trials& trials) {
  const std::vector<Variant> batches = batches_of_capacities(assumptions.list());
  for (const std::size_t point : points) {
    for (const Variant& batch : batches) trials.ask(point, batch);
  }
  trials.run_asked("runs with capacities changed");
  for (const std::size_t point : points) {
    for (const Variant& batch : batches) {
      const scenarios::Metrics* shifted = trials.metrics(point, batch);
      if (shifted == nullptr || *shifted != *trials.metrics(point, {})) continue;
      for (const Shift shift : batch) trials.assume_no_effect(point, shift);
    }
  }
}

void shift_one_at_a_time(const Points& points, const Assumptions& assumptions, Trials& trials) {
  for (const std::size_t point : points) {
    for (std::size_t index = 0; index < assumptions.list().size(); ++index) {
      for (const End end : {End::low, End::high}) trials.ask(point, {{index, end}});
    }
  }
  trials.run_asked("runs with one parameter changed");
}

void shift_together(std::vector<Inquiry>& inquiries, Trials& trials) {
  for (Inquiry& inquiry : inquiries) inquiry.ask_for_corners();
  trials.run_asked("runs at corners");
  for (bool searching = true; searching;) {
    searching = false;
    for (Inquiry& inquiry : inquiries) searching |= inquiry.ask_for_smaller_flip();
    trials.run_asked("runs to narrow a flip");
  }
}

}  // namespace

Sensitivity find_sensitivity(const Outcome& outcome, const Assumptions& assumptions,
                             const RunTrials& run) {
  const std::vector<Figure> figures = choose_figures(outcome);
  const Points points = points_of(figures);
  Trials trials{assumptions, outcome.points, run};
  rule_out_idle_capacities(points, assumptions, trials);
  shift_one_at_a_time(points, assumptions, trials);

  std::vector<Inquiry> inquiries;
  inquiries.reserve(figures.size());
  for (const Figure& figure : figures) {
    inquiries.emplace_back(figure, trials, assumptions.list().size());
  }
  shift_together(inquiries, trials);

  Sensitivity found{assumptions.list(), {}, trials.failed(), trials.runs()};
  for (const Inquiry& inquiry : inquiries) found.spreads.push_back(inquiry.conclude());
  return found;
}

}  // namespace hcasim::tools
