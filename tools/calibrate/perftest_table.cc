#include "tools/calibrate/perftest_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "scenarios/engine/load/error.h"
#include "sim/bytes.h"
#include "sim/units.h"
#include "tools/calibrate/paste.h"

namespace hcasim::tools::calibrate {
namespace {

using sim::BadValue;

// perftest's "MB" has always been 2^20 bytes, and its "Gb" 10^9 bits.
std::optional<double> gbps_of_unit(std::string_view column) {
  if (column.ends_with("[mb/sec]") || column.ends_with("[mib/sec]")) return 8.0 * MiB / 1e9;
  if (column.ends_with("[gb/sec]")) return 1.0;
  return std::nullopt;
}

double last_digit(const Printed& number) { return std::pow(10.0, -number.decimals); }

Printed read_cell(const std::vector<std::string_view>& cells, std::size_t column) {
  if (column >= cells.size()) throw BadValue{"the row is cut short"};
  const std::optional<Printed> number = read_printed(cells[column]);
  if (!number) throw BadValue{scenarios::quote(cells[column]) + " is not a number"};
  return *number;
}

// Each result has two decimals or more.
Printed read_result(const std::vector<std::string_view>& cells, std::size_t column) {
  const Printed number = read_cell(cells, column);
  if (column + 1 == cells.size() && number.decimals < 2) throw BadValue{"the row is cut short"};
  return number;
}

template <typename Count>
Count read_whole(const std::vector<std::string_view>& cells, std::size_t column) {
  const Printed number = read_cell(cells, column);
  if (number.decimals > 0 || number.value < 1 ||
      number.value >= static_cast<double>(std::numeric_limits<Count>::max())) {
    throw BadValue{scenarios::quote(cells[column]) + " is not a count of bytes or iterations"};
  }
  return static_cast<Count>(number.value);
}

}  // namespace

std::optional<TableLayout> TableLayout::of_heading(std::string_view line) {
  // Markdown takes the first # for the mark of a title.
  const std::vector<std::string_view> words = words_of(line);
  const auto first =
      std::ranges::find_if(words, [](auto word) { return word == "#bytes" || word == "bytes"; });
  if (first == words.end()) return std::nullopt;
  // With both marks gone, only a unit tells a heading from a sentence.
  const bool lost_a_mark = first + 1 != words.end() && first[1] == "iterations" &&
                           (*first == "#bytes" || mentions(line, "sec]"));
  if (!lost_a_mark && !mentions(line, "#iterations")) return std::nullopt;
  TableLayout layout;
  layout.prefix_words_ = first - words.begin();
  layout.columns_.emplace_back("#bytes");
  if (lost_a_mark) layout.columns_.emplace_back("#iterations");
  layout.holds_rows_ = std::count_if(first, words.end(), [](std::string_view word) {
                         return read_printed(word).has_value();
                       }) >= 3;
  layout.add_columns(line.substr(first->data() + first->size() - line.data()));
  return layout;
}

// A column's name may be several words, of which the last has the unit.
void TableLayout::add_columns(std::string_view text) {
  for (const std::string_view word : words_of(text)) {
    if (word.starts_with('#') || word.ends_with(']')) columns_.emplace_back(word);
  }
}

bool TableLayout::continue_heading(std::string_view line) {
  if (!mentions(line, "sec]") && !mentions(line, "[mpps]")) return false;
  add_columns(line);
  return true;
}

std::optional<std::size_t> TableLayout::column(std::string_view start) const {
  const auto found = std::ranges::find_if(
      columns_, [&](const std::string& name) { return name.starts_with(start); });
  if (found == columns_.end()) return std::nullopt;
  return found - columns_.begin();
}

// A run for a duration (-D) has only the mean latency.
std::optional<std::size_t> TableLayout::value_column() const {
  for (const std::string_view name : {"average[", "t_typical[", "t_avg["}) {
    if (const auto found = column(name)) return found;
  }
  return std::nullopt;
}

std::string TableLayout::objection() const {
  const std::optional<std::size_t> index = value_column();
  if (!index || !column("#iterations"))
    return "its table has no column of typical latency or average bandwidth";
  const std::string& name = columns_[*index];
  if (is_bandwidth() ? gbps_of_unit(name).has_value() : name.ends_with("[usec]")) return {};
  return fmt::format("the unit of {} is not usec, MB/sec, MiB/sec or Gb/sec",
                     scenarios::quote(name));
}

std::vector<std::string_view> TableLayout::cells_of(std::string_view line) const {
  std::vector<std::string_view> cells = words_of(line);
  for (std::size_t word = 0; word < prefix_words_ && !cells.empty(); ++word) {
    // The heading alone may have the prefix.
    if (cells.size() <= columns_.size() && read_printed(cells.front())) break;
    cells.erase(cells.begin());
  }
  return cells;
}

// What mail carries over from a long row starts with a fraction, and is no row.
bool TableLayout::is_row(std::string_view line) const {
  const std::vector<std::string_view> cells = cells_of(line);
  if (cells.size() < 3) return false;
  const std::optional<Printed> size = read_printed(cells[0]);
  const std::optional<Printed> next = read_printed(cells[1]);
  return size && next && size->decimals != 2 && next->decimals != 2;
}

TableRow TableLayout::read_row(std::string_view line) const {
  const std::vector<std::string_view> cells = cells_of(line);
  TableRow row{.size = read_whole<std::uint32_t>(cells, 0),
               .iterations = read_whole<std::uint64_t>(cells, column("#iterations").value())};
  row.value = is_bandwidth() ? read_bandwidth(cells, row.size)
                             : read_result(cells, value_column().value()).value;
  if (row.value <= 0) throw BadValue{"its result is zero"};
  return row;
}

// Small messages leave only a digit or two of Gb/s, so the message rate may say it better.
double TableLayout::read_bandwidth(const std::vector<std::string_view>& cells,
                                   std::uint32_t size) const {
  const std::size_t index = value_column().value();
  const Printed bandwidth = read_result(cells, index);
  const double unit = gbps_of_unit(columns_[index]).value();
  const double gbps = bandwidth.value * unit;

  const std::size_t rate_index = column("msgrate[").value_or(cells.size());
  const std::optional<Printed> rate =
      rate_index < cells.size() ? read_printed(cells[rate_index]) : std::nullopt;
  if (!rate) return gbps;
  const double rate_unit = size * 8.0 / 1e3;
  const double gbps_by_rate = rate->value * rate_unit;
  const double step = last_digit(bandwidth) * unit;
  const double step_by_rate = last_digit(*rate) * rate_unit;
  if (std::abs(gbps - gbps_by_rate) > 0.1 * gbps + step + step_by_rate) {
    throw BadValue{fmt::format("its bandwidth is {:.4g} Gb/s, but its message rate gives {:.4g}",
                               gbps, gbps_by_rate)};
  }
  return step_by_rate < step ? gbps_by_rate : gbps;
}

}  // namespace hcasim::tools::calibrate
