#include "tools/command/hex.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <string>

#include "scenarios/engine/load/error.h"
#include "tools/base/status.h"

namespace hcasim::tools {
namespace {

using Groups = std::vector<std::string>;

Groups tokens_of(std::string_view text, const char* separators) {
  Groups parts;
  boost::split(parts, text, boost::is_any_of(separators));
  std::erase(parts, "");
  return parts;
}

bool has_radix(std::string_view group) {
  return group.starts_with("0x") || group.starts_with("0X");
}
std::string_view digits_of(std::string_view group) {
  return group.substr(has_radix(group) ? 2 : 0);
}

bool is_hex(std::string_view group) {
  const std::string_view digits = digits_of(group);
  return !digits.empty() && digits.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos;
}

// Cuts off the column of text that xxd and the kernel put after two spaces. It has a character for
// each byte, which tells it from more hex.
std::string without_text_column(const std::string& line) {
  for (std::size_t gap = line.find("  "); gap != std::string::npos;
       gap = line.find("  ", gap + 1)) {
    const std::string before = line.substr(0, gap);
    const std::size_t colon = before.rfind(':');
    const Groups groups =
        tokens_of(before.substr(colon == std::string::npos ? 0 : colon + 1), " \t");
    if (colon == std::string::npos || groups.empty() || !std::ranges::all_of(groups, is_hex))
      continue;
    std::size_t bytes = 0;
    for (const std::string& group : groups) bytes += digits_of(group).size() / 2;
    const std::string rest = boost::trim_copy(line.substr(gap));
    if (rest.size() == bytes && rest.size() > 2) return before;
    if (rest.size() < bytes && !std::ranges::all_of(tokens_of(rest, " "), is_hex)) return before;
  }
  return line;
}

// Cuts off a timestamp, a driver's name, an address or an offset.
std::string_view without_label(std::string_view line) {
  for (const std::string_view end : {"] ", ": ", ":\t", "= "}) {
    if (const std::size_t at = line.rfind(end); at != std::string_view::npos) {
      line.remove_prefix(at + end.size());
    }
  }
  return line;
}

Groups groups_of(std::string line, bool follows_offsets) {
  const std::size_t bar = line.find(" |");
  line = without_text_column(line.substr(0, bar));
  Groups groups = tokens_of(without_label(line), " \t\r,;:{}");
  // hexdump -C and od mark their offsets only by their width, and end with one alone.
  const bool has_offset = !groups.empty() && groups[0].size() >= 6 && !has_radix(groups[0]) &&
                          (groups.size() > 1 ? groups[1].size() == 2 : follows_offsets);
  if (has_offset) groups.erase(groups.begin());
  return groups;
}

// A debugger may leave out a number's leading zeros, so all are taken to be as wide as the widest.
std::size_t width_of_numbers(const Groups& groups) {
  std::size_t digits = 2;
  for (const std::string& group : groups) {
    if (has_radix(group)) digits = std::max(digits, digits_of(group).size());
  }
  return digits <= 2 * sizeof(std::uint64_t) ? std::bit_ceil(digits) : 0;
}

void append_group(std::vector<std::uint8_t>& bytes, const std::string& group, std::size_t width,
                  WordOrder order) {
  if (group == "*") throw UsageError{"the dump leaves out repeated lines: make it with -v"};
  if (!is_hex(group)) throw UsageError{fmt::format("{} is not hex", scenarios::quote(group))};
  std::string digits{digits_of(group)};
  if (has_radix(group) && digits.size() < width) digits.insert(0, width - digits.size(), '0');
  if (digits.size() % 2 != 0) {
    throw UsageError{fmt::format("{} has an odd number of digits", scenarios::quote(group))};
  }
  const auto start = static_cast<std::ptrdiff_t>(bytes.size());
  for (std::size_t at = 0; at < digits.size(); at += 2) {
    bytes.push_back(static_cast<std::uint8_t>(std::stoul(digits.substr(at, 2), nullptr, 16)));
  }
  const bool is_number = has_radix(group) && digits.size() <= 2 * sizeof(std::uint64_t);
  if (order == WordOrder::little_endian || (order == WordOrder::guess && is_number)) {
    std::reverse(bytes.begin() + start, bytes.end());
  }
}

}  // namespace

std::vector<std::uint8_t> parse_hex_dump(std::string_view text, WordOrder order) {
  Groups groups;
  for (const std::string& line : tokens_of(text, "\n")) {
    if (line.starts_with("(gdb)") || line.starts_with("(lldb)")) continue;
    const Groups more = groups_of(line, !groups.empty() && groups.back().size() == 2);
    groups.insert(groups.end(), more.begin(), more.end());
  }
  const std::size_t width = width_of_numbers(groups);
  std::vector<std::uint8_t> bytes;
  for (const std::string& group : groups) append_group(bytes, group, width, order);
  if (bytes.empty()) throw UsageError{"there is no hex to decode"};
  return bytes;
}

}  // namespace hcasim::tools
