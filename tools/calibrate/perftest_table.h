#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hcasim::tools::calibrate {

struct TableRow {
  std::uint32_t size = 0;
  std::uint64_t iterations = 0;
  double value = 0;  // in microseconds or Gb/s
};

// The columns of perftest's table, which differ between versions and options. Lines are
// plain_lines().
class TableLayout {
 public:
  // Empty unless the line is a table's heading.
  static std::optional<TableLayout> of_heading(std::string_view line);
  // Mail breaks a long heading. False unless the line is more of it.
  bool continue_heading(std::string_view line);

  // Whether a paste has lost its line breaks, and left the rows on the heading's line.
  bool heading_holds_rows() const { return holds_rows_; }

  // Why no row can be used; empty if they can.
  std::string objection() const;
  bool is_bandwidth() const { return column("average[").has_value(); }

  // Whether the line is meant as a row, whether or not it can be read.
  bool is_row(std::string_view line) const;
  // Throws sim::BadValue.
  TableRow read_row(std::string_view line) const;

 private:
  void add_columns(std::string_view text);
  std::optional<std::size_t> column(std::string_view start) const;
  std::optional<std::size_t> value_column() const;
  std::vector<std::string_view> cells_of(std::string_view line) const;
  double read_bandwidth(const std::vector<std::string_view>& cells, std::uint32_t size) const;

  std::size_t prefix_words_ = 0;  // what a log puts before each line: a time, or a host's name
  std::vector<std::string> columns_;
  bool holds_rows_ = false;
};

}  // namespace hcasim::tools::calibrate
