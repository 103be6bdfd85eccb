#include "tools/report/csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "tools/report/figures.h"
#include "tools/report/valid_text.h"

namespace hcasim::tools {
namespace {

using CsvCells = std::vector<std::string>;
using CsvGroup = std::vector<NamedText> Sheet::Row::*;

// Some spreadsheets trim a cell before they look at it.
bool could_be_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first != std::string_view::npos && text.find_first_of("=+-@\t\n") == first &&
         !number_in(text);
}

std::string csv_field(std::string_view cell) {
  std::string text = valid_text(cell);
  if (could_be_formula(text)) text.insert(0, 1, '\'');
  // A spreadsheet may also split at semicolons and tabs.
  if (text.find_first_of(",;\t\n\"") == std::string::npos) return text;
  return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

std::string csv_line(CsvCells cells) {
  for (std::string& cell : cells) cell = csv_field(cell);
  return fmt::format("{}\n", fmt::join(cells, ","));
}

// Of all rows, since one that failed part-way may lack some.
CsvCells csv_headings(const Sheet& sheet, CsvGroup group) {
  CsvCells names;
  for (const Sheet::Row& row : sheet.rows) {
    for (const NamedText& cell : row.*group) {
      if (std::ranges::find(names, cell.name) == names.end()) names.push_back(cell.name);
    }
  }
  return names;
}

void add_csv_cells(const CsvCells& names, const std::vector<NamedText>& from, CsvCells& cells) {
  for (const std::string& name : names) {
    const auto found = std::ranges::find(from, name, &NamedText::name);
    cells.push_back(found == from.end() ? "" : found->text);
  }
}

std::string failures_on_one_line(const Sheet::Row& row) {
  CsvCells lines;
  for (const std::string& text : row.failures) lines.push_back(text.substr(0, text.find('\n')));
  return fmt::format("{}", fmt::join(lines, " | "));
}

}  // namespace

std::string results_csv(const Sheet& sheet) {
  const CsvCells params = csv_headings(sheet, &Sheet::Row::params);
  const CsvCells figures = csv_headings(sheet, &Sheet::Row::figures);
  CsvCells headings{"name", "point"};
  headings.insert(headings.end(), params.begin(), params.end());
  headings.emplace_back("passed");
  headings.insert(headings.end(), figures.begin(), figures.end());
  headings.insert(headings.end(), {"findings", "failures"});

  std::string text = csv_line(std::move(headings));
  for (std::size_t index = 0; const Sheet::Row& row : sheet.rows) {
    CsvCells cells{sheet.name, std::to_string(index++)};
    add_csv_cells(params, row.params, cells);
    cells.emplace_back(row.failures.empty() ? "true" : "false");
    add_csv_cells(figures, row.figures, cells);
    cells.push_back(fmt::format("{}", fmt::join(row.rules, " ")));
    cells.push_back(failures_on_one_line(row));
    text += csv_line(std::move(cells));
  }
  return text;
}

}  // namespace hcasim::tools
