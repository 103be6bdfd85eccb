#include "tools/report/table.h"

#include <algorithm>

#include "tools/report/wrap.h"

namespace hcasim::tools {
namespace {

constexpr std::size_t gap = 2;
// Any two columns fit the page.
constexpr std::size_t widest_cell = page_width / 2 - gap;

}  // namespace

void Table::add_row(std::vector<std::string> cells) {
  cells.resize(columns_.size());
  rows_.push_back({.cells = std::move(cells)});
}

std::vector<Table::Slot> Table::slots() const {
  std::vector<Slot> slots;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    std::size_t width = 0;
    for (const Row& row : rows_) {
      if (!row.cells.empty()) width = std::max(width, width_of(row.cells[column]));
    }
    if (width == 0 && column > 0) continue;
    width = std::max({width, width_of(columns_[column].heading), width_of(columns_[column].unit)});
    slots.push_back({column, std::min(width, widest_cell)});
  }
  return slots;
}

std::size_t Table::width_with_followers(const std::vector<Slot>& slots, std::size_t index) const {
  std::size_t width = gap + slots[index].width;
  while (++index < slots.size() && columns_[slots[index].column].follows_previous) {
    width += gap + slots[index].width;
  }
  return width;
}

std::string Table::render() const {
  const std::vector<Slot> all = slots();
  std::string out;
  std::vector<Slot> part;
  std::size_t width = 0;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Slot& slot = all[index];
    if (part.size() > 1 && width + width_with_followers(all, index) > page_width) {
      out += render_part(part) + '\n';
      part = {all.front()};
      width = gap + all.front().width;
    }
    part.push_back(slot);
    width += gap + slot.width;
  }
  return out + render_part(part);
}

std::string Table::render_part(const std::vector<Slot>& slots) const {
  std::vector<std::string> headings;
  std::vector<std::string> units;
  for (const Column& column : columns_) {
    headings.push_back(column.heading);
    units.push_back(column.unit);
  }
  std::string out = render_line(slots, headings) + render_line(slots, units);
  for (const Row& row : rows_) {
    out += row.cells.empty() ? wrap(row.text) : render_line(slots, row.cells);
  }
  return out;
}

std::string Table::render_line(const std::vector<Slot>& slots,
                               const std::vector<std::string>& cells) const {
  std::string line;
  for (const Slot& slot : slots) {
    const std::string cell = shorten(cells[slot.column], slot.width);
    const std::string padding(slot.width - width_of(cell), ' ');
    line.append(gap, ' ');
    line += columns_[slot.column].align == Align::left ? cell + padding : padding + cell;
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line.empty() ? line : line + '\n';
}

}  // namespace hcasim::tools
