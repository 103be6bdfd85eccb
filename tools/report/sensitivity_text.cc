#include "tools/report/sensitivity_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <vector>

#include "tools/report/figures.h"
#include "tools/report/sweep_labels.h"
#include "tools/report/table.h"
#include "tools/report/wrap.h"

namespace hcasim::tools {
namespace {

constexpr std::size_t most_drivers_shown = 3;
constexpr std::size_t most_shifts_shown = 6;
constexpr std::size_t most_failures_shown = 5;
// Of the widest swing.
constexpr double least_swing_shown = 0.05;

using Spreads = std::span<const Spread>;

std::string list_some(std::vector<std::string> items, std::string_view separator) {
  if (items.size() > most_shifts_shown) {
    const std::size_t others = items.size() - most_shifts_shown + 1;
    items.resize(most_shifts_shown);
    items.back() = fmt::format("{} others", others);
  }
  return fmt::format("{}", fmt::join(items, separator));
}

std::string format_figure(const Spread& spread, double value) {
  const int decimals = decimals_of(spread.metric);
  return spread.contrast ? format_difference(value, 0, decimals) : format_decimal(value, decimals);
}

std::string format_range(const Spread& spread, Range range) {
  return format_figure(spread, range.low) + " to " + format_figure(spread, range.high);
}

std::string format_percent(double percent) { return format_difference(percent, 0, 1); }

std::string_view in_words(Ranking ranking) {
  switch (ranking) {
    case Ranking::holds: return "holds";
    case Ranking::can_tie: return "can tie";
    case Ranking::can_flip: return "CAN FLIP";
    case Ranking::tied: return "tied";
  }
  return "";
}

class SensitivityText {
 public:
  SensitivityText(const scenarios::Study& study, const Sensitivity& found)
      : study_{study}, found_{found}, labels_{study} {}

  std::string render() const {
    std::string out = wrap("Sensitivity to assumed parameters: " + study_.name());
    out += std::string(std::min(width_of(out) - 1, page_width), '-') + '\n';
    if (found_.spreads.empty()) return out + "Nothing was varied, since too few points passed.\n";
    for (auto first = found_.spreads.begin(); first != found_.spreads.end();) {
      const auto last = std::find_if(first, found_.spreads.end(), [&](const Spread& spread) {
        return spread.metric != first->metric;
      });
      out += metric_section({first, last});
      first = last;
    }
    return out + '\n' + conclusion() + method() + failed_runs();
  }

 private:
  bool compares() const { return found_.spreads.front().contrast.has_value(); }

  std::string metric_section(Spreads spreads) const {
    const std::string& metric = spreads.front().metric;
    const std::string title =
        compares() ? fmt::format("{}: the change from {}, or from the row named after \"vs\"",
                                 metric, labels_.row(0))
                   : metric;
    return '\n' + wrap(title) + '\n' + ranges(spreads) + '\n' +
           wrap("What drives it, and how far each parameter alone swings it") + causes(spreads);
  }

  std::string row_label(const Spread& spread) const {
    if (study_.size() == 1) return spread.metric;
    std::string label = labels_.row(spread.point);
    if (spread.contrast && study_.position(spread.contrast->reference, labels_.row_axis()) != 0) {
      label += " vs " + labels_.row(spread.contrast->reference);
    }
    return label;
  }

  // The heading of the spread's group, if it is the first there.
  std::string opening(Spreads spreads, const Spread& spread) const {
    const std::string heading = labels_.group(spread.point);
    const bool continues =
        &spread != spreads.data() && labels_.group((&spread - 1)->point) == heading;
    return continues || heading.empty() ? "" : '\n' + heading;
  }

  std::string ranges(Spreads spreads) const {
    Table table{{{"", Align::left},
                 {compares() ? "change" : "value"},
                 {"range"},
                 {compares() ? "%" : ""},
                 {compares() ? "range, %" : ""},
                 {"ranking", Align::left}}};
    for (const Spread& spread : spreads) {
      if (const std::string text = opening(spreads, spread); !text.empty()) table.add_text(text);
      std::vector<std::string> cells{row_label(spread),
                                     format_figure(spread, spread.nominal),
                                     format_range(spread, spread.together),
                                     "",
                                     "",
                                     ""};
      if (const auto& contrast = spread.contrast) {
        if (contrast->percent) {
          cells[3] = format_percent(contrast->nominal_percent.value());
          cells[4] = format_percent(contrast->percent->low) + " to " +
                     format_percent(contrast->percent->high);
        }
        cells[5] = in_words(contrast->ranking);
      }
      table.add_row(std::move(cells));
    }
    return table.render();
  }

  std::string causes(Spreads spreads) const {
    std::string out;
    for (const Spread& spread : spreads) {
      if (const std::string text = opening(spreads, spread); !text.empty()) out += wrap(text);
      out += wrap(fmt::format("  {}: {}", row_label(spread), drivers(spread)), 4);
      if (spread.contrast && !spread.contrast->flipped_by.empty()) {
        out += wrap("    Flips with " + flips(spread.contrast->flipped_by), 2);
      }
    }
    return out;
  }

  std::string drivers(const Spread& spread) const {
    std::vector<std::string> shown;
    for (const Effect& effect : spread.drivers) {
      if (effect.swing < least_swing_shown * spread.drivers.front().swing) break;
      shown.push_back(found_.assumptions[effect.assumption].label + " " +
                      format_metric(spread.metric, effect.swing));
      if (shown.size() == most_drivers_shown) break;
    }
    return shown.empty() ? "nothing" : fmt::format("{}", fmt::join(shown, ", "));
  }

  std::string describe(const Variant& variant) const {
    std::vector<std::string> settings;
    for (const Shift shift : variant) {
      const Assumption& assumption = found_.assumptions[shift.assumption];
      settings.push_back(assumption.label + "=" + assumption.value_at(shift.end));
    }
    return list_some(std::move(settings), " and ");
  }

  std::string flips(const std::vector<Variant>& variants) const {
    std::vector<std::string> ways;
    for (const Variant& variant : variants) ways.push_back(describe(variant));
    return list_some(std::move(ways), " or ") +
           (variants.front().size() == 1 ? ", alone" : ", together");
  }

  std::string conclusion() const {
    if (!compares()) return wrap("Nothing is ranked, since the scenario compares nothing.");
    const auto flipping = std::ranges::count_if(found_.spreads, [](const Spread& spread) {
      return spread.contrast->ranking == Ranking::can_flip;
    });
    if (flipping == 0) return wrap("No ranking flipped in any run.");
    return wrap(fmt::format("The ranking can flip in {} of the {} differences.", flipping,
                            found_.spreads.size()));
  }

  std::string method() const {
    std::string out = wrap(
        fmt::format("Searched, in {} runs: {} assumed parameters, each alone at both ends of its "
                    "range, and then all together at the ends that pushed a figure the same way.",
                    found_.runs, found_.assumptions.size()),
        2);
    out += wrap(
        "Not searched: values between the ends, other combinations, and parameters that are "
        "published, fitted, or set by the scenario. So the true ranges may be wider.",
        2);
    for (const Assumption& assumption : found_.assumptions) {
      if (assumption.set_on.empty()) continue;
      out += wrap(fmt::format("Note: The scenario sets {} on {}, so it was varied only elsewhere.",
                              assumption.label, list_some(assumption.set_on, " and ")),
                  6);
    }
    return out;
  }

  std::string failed_runs() const {
    const std::vector<FailedRun>& all = found_.failed_runs;
    if (all.empty()) return "";
    std::string out = fmt::format("\nRuns that failed, and are in no range: {}\n", all.size());
    for (const FailedRun& run : std::span{all}.first(std::min(all.size(), most_failures_shown))) {
      out += wrap(
          fmt::format("  Point {} with {}: {}", run.point, describe(run.variant), run.failure), 4);
    }
    return out;
  }

  const scenarios::Study& study_;
  const Sensitivity& found_;
  SweepLabels labels_;
};

}  // namespace

std::string sensitivity_text(const scenarios::Study& study, const Sensitivity& sensitivity) {
  return SensitivityText{study, sensitivity}.render();
}

}  // namespace hcasim::tools
