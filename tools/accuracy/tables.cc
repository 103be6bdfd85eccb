#include "tools/accuracy/tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "tools/accuracy/errors.h"
#include "tools/report/figures.h"

namespace hcasim::tools::accuracy {
namespace {

Column words(std::string heading) { return {.heading = std::move(heading), .align = Align::left}; }
Column figures(std::string heading) { return {.heading = std::move(heading)}; }

std::string markdown_line(const std::vector<std::string>& cells) {
  std::string line = "|";
  for (const std::string& cell : cells) {
    line += ' ';
    for (const char letter : cell) {
      if (letter == '|') line += '\\';
      line += letter;
    }
    line += " |";
  }
  return line + '\n';
}

std::string format_figure(double value) { return format_decimal(value, value < 1000 ? 2 : 0); }

std::string use_of(Use use) {
  return use == Use::check ? "held out" : std::string{sim::name_of(use)};
}

std::vector<std::string> error_cells(const Errors& errors) {
  return {errors.group->title, use_of(errors.use), std::to_string(errors.rows),
          errors.rows > 1 ? format_percent(errors.mean) : "", format_percent(errors.worst)};
}

std::vector<Column> error_columns(const std::string& first) {
  return {words(first), words("Use"), figures("Rows"), figures("Mean"), figures("Worst")};
}

std::string describe_target(const Bounds& target) {
  std::vector<std::string> limits;
  if (target.mean) limits.push_back(fmt::format("mean {}%", *target.mean));
  if (target.worst) limits.push_back(fmt::format("worst {}%", *target.worst));
  return fmt::format("{}", fmt::join(limits, ", "));
}

std::string describe_published(const Contrast& contrast) {
  std::vector<std::string> ends;
  for (const double end : contrast.change) ends.push_back(format_difference(end, 0, 0) + "%");
  std::string text = fmt::format("{}", fmt::join(ends, " to "));
  if (contrast.unit != Unit::us || contrast.figures.empty()) return text;
  return fmt::format("{} ({} us)", text,
                     format_difference(contrast.figures[1], contrast.figures[0], 0));
}

std::string describe_shift(const Shift& shift) {
  std::string text = format_change(shift.simulated_after, shift.simulated_before);
  if (!shift.after.metric.ends_with("_us")) return text;
  return fmt::format("{} ({} us)", text,
                     format_difference(shift.simulated_after, shift.simulated_before, 1));
}

// A change too small to be printed has no sign.
bool has_published_sign(const Shift& shift, const Contrast& contrast) {
  const double change = 100 * (shift.simulated_after / shift.simulated_before - 1);
  return contrast.change.front() > 0 ? change >= 0.05 : change <= -0.05;
}

std::string describe_agreement(const Contrast& contrast) {
  const bool polled = has_published_sign(contrast.polled, contrast);
  const bool interrupted = has_published_sign(contrast.interrupted, contrast);
  if (polled == interrupted) return polled ? "yes" : "no";
  return polled ? "polling only" : "interrupts only";
}

}  // namespace

std::string format_percent(double value) { return format_decimal(value, 1) + "%"; }

std::string Grid::for_terminal() const {
  if (rows.empty()) return {};
  Table table{columns};
  for (const std::vector<std::string>& cells : rows) table.add_row(cells);
  return table.render();
}

std::string Grid::for_markdown() const {
  std::vector<std::string> headings;
  std::string rule = "|";
  for (const Column& column : columns) {
    headings.push_back(column.heading);
    rule += column.align == Align::left ? "---|" : "--:|";
  }
  std::string text = markdown_line(headings) + rule + '\n';
  for (const std::vector<std::string>& cells : rows) text += markdown_line(cells);
  return text;
}

Grid series_grid(const Series& series) {
  Grid grid{{words("Row"), words("Use"), figures("At"),
             figures(fmt::format("Published, {}", sim::name_of(series.unit))), figures("Simulated"),
             figures("Error")}};
  for (const Row& row : series.rows) {
    if (!row.simulated) continue;
    grid.rows.push_back({row.id, use_of(row.use), row.at, format_figure(row.published),
                         format_figure(*row.simulated),
                         format_change(*row.simulated, row.published)});
  }
  return grid;
}

Grid targets_grid(const Catalogue& catalogue) {
  Grid grid{error_columns("ConnectX-3")};
  grid.columns.push_back(words("Target"));
  grid.columns.push_back(words("Met"));
  for (const Errors& errors : summarize(catalogue)) {
    const std::optional<Bounds>& target = errors.group->target;
    if (!target) continue;
    grid.rows.push_back(error_cells(errors));
    grid.rows.back().push_back(describe_target(*target));
    grid.rows.back().emplace_back(errors.is_within(*target) ? "yes" : "NO");
  }
  return grid;
}

Grid groups_grid(const Catalogue& catalogue) {
  Grid grid{error_columns("Group")};
  grid.columns.push_back(words("Worst row"));
  for (const Errors& errors : summarize(catalogue)) {
    if (errors.group->target) continue;
    grid.rows.push_back(error_cells(errors));
    grid.rows.back().push_back(errors.worst_id);
  }
  return grid;
}

Grid contrasts_grid(const Catalogue& catalogue) {
  Grid grid{{words("Rows"), words("Change"), figures("Published"), figures("Ours, polling"),
             figures("Ours, interrupts"), words("Same sign")}};
  for (const Contrast& contrast : catalogue.contrasts) {
    grid.rows.push_back({fmt::format("{}", fmt::join(contrast.ids, ", ")), contrast.title,
                         describe_published(contrast), describe_shift(contrast.polled),
                         describe_shift(contrast.interrupted), describe_agreement(contrast)});
  }
  return grid;
}

Grid skipped_grid(const Catalogue& catalogue) {
  Grid grid{{words("Measurement"), words("Rows"), words("Why it is not simulated")}};
  for (const Series& series : catalogue.series) {
    std::vector<std::string> rows;
    for (const Row& row : series.rows) {
      if (row.experiment) continue;
      rows.push_back(fmt::format("{}{}: {} {}", row.id, row.at.empty() ? "" : " (" + row.at + ")",
                                 row.printed, sim::name_of(series.unit)));
    }
    if (rows.empty()) continue;
    grid.rows.push_back({series.title, fmt::format("{}", fmt::join(rows, "; ")), series.note});
  }
  return grid;
}

}  // namespace hcasim::tools::accuracy
