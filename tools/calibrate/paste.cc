#include "tools/calibrate/paste.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "scenarios/engine/load/text.h"
#include "sim/units.h"

namespace hcasim::tools::calibrate {
namespace {

// What may stand where perftest printed a space. A bar parts the cells of a Markdown table.
constexpr auto blanks =
    std::to_array<std::string_view>({" ", "|", "`", "*", "&nbsp;", "&gt;", "\u00a0", "\u2002",
                                     "\u2003", "\u2007", "\u2009", "\u200b", "\u202f", "\u3000"});

// What the source of a web page puts around lines.
constexpr auto tags = std::to_array<std::string_view>(
    {"<br>", "<br/>", "<br />", "<p>", "</p>", "<pre>", "</pre>", "<code>", "</code>"});

// Each of these gives the length of what the text starts with, or 0.
std::size_t escape_sequence(std::string_view text) {
  const auto through = [&](const auto last) {
    return std::min<std::size_t>(last - text.begin() + 1, text.size());
  };
  if (text.starts_with("\x1b[")) {
    return through(std::find_if(text.begin() + 2, text.end(), [](char c) { return c >= '@'; }));
  }
  if (text.starts_with("\x1b]")) {  // a window's title
    return through(
        std::find_if(text.begin(), text.end(), [](char c) { return c == '\a' || c == '\\'; }));
  }
  return text.starts_with("\x1b(B") ? 3 : 0;
}

std::size_t blank(std::string_view text) {
  for (const std::string_view candidate : blanks) {
    if (text.starts_with(candidate)) return candidate.size();
  }
  if (text.front() == '<') {
    const std::string tag = sim::lower_case(text.substr(0, text.substr(0, 8).find('>') + 1));
    if (std::ranges::count(tags, tag) > 0) return tag.size();
  }
  return scenarios::is_control(text.front()) ? 1 : 0;
}

std::string plain_line(std::string_view raw) {
  std::string line;
  while (!raw.empty()) {
    if (const std::size_t length = escape_sequence(raw)) {
      raw.remove_prefix(length);
    } else if (const std::size_t width = blank(raw)) {
      if (!line.ends_with(' ')) line += ' ';
      raw.remove_prefix(width);
    } else {
      line += raw.front();
      raw.remove_prefix(1);
    }
  }
  line.erase(0, line.find_first_not_of("> "));
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

std::vector<std::string_view> split_at(char separator, std::string_view text) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    parts.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(parts.back().size() + 1, text.size()));
  }
  return parts;
}

}  // namespace

std::vector<std::string> plain_lines(std::string_view bytes) {
  const std::string text = scenarios::decode_text(bytes, {}, scenarios::Oddities::tolerated);
  std::vector<std::string> lines;
  for (const std::string_view raw : split_at('\n', text)) {
    lines.push_back(sim::lower_case(plain_line(raw)));
  }
  return lines;
}

std::vector<std::string_view> words_of(std::string_view line) { return split_at(' ', line); }

std::optional<std::uint32_t> leading_count(std::string_view text) {
  std::uint32_t count = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), count).ec != std::errc{})
    return std::nullopt;
  return count;
}

std::optional<Printed> read_printed(std::string_view word) {
  std::string digits{word};
  std::ranges::replace(digits, ',', '.');
  if (digits.find_first_not_of("0123456789.") != std::string::npos) return std::nullopt;
  Printed printed;
  const char* const end = digits.data() + digits.size();
  const std::from_chars_result result = std::from_chars(digits.data(), end, printed.value);
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    printed.decimals = static_cast<int>(digits.size() - point - 1);
  }
  return printed;
}

}  // namespace hcasim::tools::calibrate
