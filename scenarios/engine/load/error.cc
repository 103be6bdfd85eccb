#include "scenarios/engine/load/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "models/presets/preset.h"
#include "scenarios/engine/load/text.h"
#include "sim/units.h"

namespace hcasim::scenarios {
namespace {

constexpr std::size_t longest_quote = 60;
constexpr std::size_t most_listed = 24;

// Insertions, deletions, replacements and swaps of neighbours each count one.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::swap(two_above, above);
    std::swap(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, replaced});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

// A part of a word, such as "depth" for "queue_depth", is as near as two slips of the finger.
std::size_t remoteness(std::string_view typed, std::string_view valid) {
  const std::string a = sim::lower_case(typed.substr(0, longest_quote));
  const std::string b = sim::lower_case(valid.substr(0, longest_quote));
  const bool is_part = std::min(a.size(), b.size()) >= 3 &&
                       (a.find(b) != std::string::npos || b.find(a) != std::string::npos);
  const std::size_t distance = edit_distance(a, b);
  return is_part ? std::min<std::size_t>(distance, 2) : distance;
}

}  // namespace

LoadError::LoadError(Location location, std::string cause)
    : std::runtime_error{fmt::format("{}: {}", to_string(location), cause)},
      location_{std::move(location)},
      cause_{std::move(cause)} {}

std::string quote(std::string_view text) {
  std::string shown;
  for (const char byte : text) {
    if (shown.size() >= longest_quote && starts_character(byte)) return "'" + shown + "...'";
    shown += is_control(byte) ? ' ' : byte;
    if (shown.ends_with(no_break_space)) {
      shown.resize(shown.size() - no_break_space.size());
      shown += "<no-break space>";
    }
  }
  return "'" + shown + "'";
}

std::string suggest(std::string_view word, const Words& valid) {
  if (valid.empty()) return "; there are none";
  const std::string_view nearest = std::ranges::min(
      valid, {}, [word](std::string_view candidate) { return remoteness(word, candidate); });
  if (remoteness(word, nearest) <= std::max<std::size_t>(2, nearest.size() / 3)) {
    return fmt::format("; did you mean {}?", quote(nearest));
  }
  std::string text = fmt::format("; the nearest is {}", quote(nearest));
  if (valid.size() > 1 && valid.size() <= most_listed) {
    text += fmt::format("\n  valid here: {}", fmt::join(valid, ", "));
  }
  return text;
}

std::string no_such_device(std::string_view name) {
  Words known;
  for (const presets::Preset* preset : presets::all_presets()) known.push_back(preset->name);
  return "unknown device " + quote(name) + suggest(name, known);
}

}  // namespace hcasim::scenarios
