#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace hcasim::tools {

enum class Align { left, right };

struct Column {
  std::string heading;
  Align align = Align::right;
  std::string unit;               // a second line of the heading
  bool follows_previous = false;  // means nothing in a part without the column before it
};

// Text in columns. One that is too wide for the page is split into several, each of which starts
// with the first column. A column with nothing in it is left out.
class Table {
 public:
  explicit Table(std::vector<Column> columns) : columns_{std::move(columns)} {}

  // Cells that are left off the end are empty.
  void add_row(std::vector<std::string> cells);
  // A line across the columns.
  void add_text(std::string text) { rows_.push_back({.text = std::move(text)}); }

  std::string render() const;

 private:
  struct Row {
    std::vector<std::string> cells;
    std::string text;
  };
  // A column that is shown.
  struct Slot {
    std::size_t column;
    std::size_t width;
  };

  std::vector<Slot> slots() const;
  std::size_t width_with_followers(const std::vector<Slot>& slots, std::size_t index) const;
  std::string render_part(const std::vector<Slot>& slots) const;
  std::string render_line(const std::vector<Slot>& slots,
                          const std::vector<std::string>& cells) const;

  std::vector<Column> columns_;
  std::vector<Row> rows_;
};

}  // namespace hcasim::tools
