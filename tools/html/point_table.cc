#include "tools/html/point_table.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "tools/report/figures.h"
#include "tools/report/wrap.h"

namespace hcasim::tools::html {
namespace {

constexpr std::size_t most_table_rows = 500;
constexpr std::size_t most_figure_columns = 16;
constexpr std::size_t longest_cell = 60;

std::string_view result_of(const Sheet::Row& row) {
  return !row.failures.empty() ? "failed" : !row.drift.empty() ? "differs" : "passed";
}

// In order. If there are too many, those that did not pass are kept first.
std::vector<std::size_t> rows_to_list(const Sheet& sheet) {
  std::vector<std::size_t> rows(sheet.rows.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, {},
                           [&](std::size_t row) { return result_of(sheet.rows[row]) == "passed"; });
  rows.resize(std::min(rows.size(), most_table_rows));
  std::ranges::sort(rows);
  return rows;
}

class PointTable {
 public:
  PointTable(const Sheet& sheet, const SweepView* view)
      : sheet_{sheet}, view_{view}, rows_{rows_to_list(sheet)} {
    if (view != nullptr) {
      for (const Quantity& quantity : view->headlines()) columns_.push_back(quantity.metric);
    }
    for (const std::size_t row : rows_) {
      for (const NamedText& figure : sheet.rows[row].figures) add_column(figure);
    }
    std::ranges::stable_sort(columns_, {}, [](const std::string& column) {
      return column == "simulated_us" || Quantity::of(column).unit.empty();
    });
  }

  Html render() const {
    if (sheet_.rows.size() == 1) return only_row();
    Html lines;
    for (const std::size_t row : rows_) lines += line(row);
    return remarks() + table(headings(), lines);
  }

 private:
  void add_column(const NamedText& figure) {
    if (figure.name.starts_with(stage_prefix) || figure.text == "0") return;
    if (std::ranges::count(columns_, figure.name) == 0 && columns_.size() < most_figure_columns) {
      columns_.push_back(figure.name);
    }
  }

  static std::string shown(const NamedText& figure) {
    if (figure.name.starts_with(negotiated_prefix)) return shorten(figure.text, longest_cell);
    return format_metric(figure.name, std::strtod(figure.text.c_str(), nullptr));
  }

  Html only_row() const {
    Html lines;
    std::size_t count = 0;
    for (const NamedText& figure : sheet_.rows.front().figures) {
      if (figure.name.starts_with(stage_prefix) || ++count > most_table_rows) continue;
      const Quantity quantity = Quantity::of(figure.name);
      lines += markup("<tr><td>{}</td><td class='number'>{}</td><td>{}</td></tr>\n",
                      quantity.title(), shown(figure), quantity.unit);
    }
    if (lines.empty()) return {};
    return table(markup("<th>Metric</th><th class='number'>Value</th><th>Unit</th>"), lines);
  }

  Html remarks() const {
    Html text;
    if (view_ != nullptr && view_->compares()) {
      text += markup("Changes are from {}. ", view_->rows().front().label);
    }
    if (rows_.size() < sheet_.rows.size()) {
      text += markup("This lists {} of the {}, with priority for any that did not pass. ",
                     rows_.size(), how_many(sheet_.rows.size(), "point"));
    }
    return aside(text + markup("results.csv has every figure."));
  }

  // A scenario's pinned keys are left out.
  Html params(std::size_t row, bool names) const {
    Html cells;
    const auto add = [&](const std::string& name, const std::string& value) {
      cells += names ? markup("<th>{}</th>", name) : markup("<td class='whole'>{}</td>", value);
    };
    if (view_ == nullptr) {
      for (const NamedText& param : sheet_.rows[row].params) add(param.name, param.text);
    } else {
      for (const SweptKey& key : view_->keys())
        add(key.name, key.labels[view_->position(row, key)]);
    }
    return cells;
  }

  Html headings() const {
    Html cells = markup("<th class='number'>#</th>{}<th>Result</th>", params(0, true));
    for (const std::string& column : columns_) {
      const Quantity quantity = Quantity::of(column);
      cells +=
          markup("<th class='figure'>{}<small>{}</small></th>", quantity.title(), quantity.unit);
    }
    return cells;
  }

  Html line(std::size_t index) const {
    const Sheet::Row& row = sheet_.rows[index];
    const bool passed = result_of(row) == "passed";
    Html cells;
    for (const std::string& column : columns_) {
      const auto figure = std::ranges::find(row.figures, column, &NamedText::name);
      cells += markup("<td class='number'>{}{}</td>",
                      figure == row.figures.end() ? "-" : shown(*figure), change(index, column));
    }
    return markup(
        "<tr id='point-{0}' class='{1}'><td class='number'>{0}</td>{2}"
        "<td class='{3}'>{4}</td>{5}</tr>\n",
        index, passed ? "" : "failed", params(index, false), passed ? "" : "alarm", result_of(row),
        cells);
  }

  Html change(std::size_t point, const std::string& metric) const {
    if (view_ == nullptr || !view_->compares()) return {};
    if (std::ranges::count(view_->headlines(), metric, &Quantity::metric) == 0) return {};
    const SweptKey& key = *view_->row_key();
    const std::size_t reference = point - view_->position(point, key) * key.stride;
    const std::optional<double> value = view_->value(point, {metric});
    const std::optional<double> base = view_->value(reference, {metric});
    const bool has_change = reference != point && value && base;
    return markup(" <small class='change'>{}</small>",
                  has_change ? format_change(*value, *base) : "");
  }

  const Sheet& sheet_;
  const SweepView* view_;
  std::vector<std::size_t> rows_;
  std::vector<std::string> columns_;  // figures that are not always zero, with the counts last
};

}  // namespace

Html point_table(const Sheet& sheet, const SweepView* view) {
  return sheet.rows.empty() ? Html{} : PointTable{sheet, view}.render();
}

}  // namespace hcasim::tools::html
