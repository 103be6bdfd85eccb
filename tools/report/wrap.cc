#include "tools/report/wrap.h"

#include <algorithm>

#include "scenarios/engine/load/text.h"

namespace hcasim::tools {
namespace {

// The wide scripts of East Asia, and emoji, begin at U+3000. The usual combining accents, which
// macOS writes in file names, are those from U+0300 to U+033F.
std::size_t width_of_byte(char byte) {
  if (!scenarios::starts_character(byte) || byte == '\xcc') return 0;
  return static_cast<unsigned char>(byte) >= 0xe3 ? 2 : 1;
}

void wrap_line(std::string_view line, std::size_t hang, std::string& out) {
  const std::size_t indent = std::min(line.find_first_not_of(' '), line.size());
  std::size_t column = 0;
  while (!line.empty()) {
    // A word, with the spaces before it.
    std::string_view word = line.substr(0, line.find(' ', line.find_first_not_of(' ')));
    line.remove_prefix(word.size());
    if (column > 0 && column + width_of(word) > page_width) {
      word.remove_prefix(std::min(word.find_first_not_of(' '), word.size()));
      column = indent + hang;
      out += '\n' + std::string(column, ' ');
    }
    out += word;
    column += width_of(word);
  }
  out += '\n';
}

}  // namespace

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  for (const char byte : text) width += width_of_byte(byte);
  return width;
}

std::string shorten(std::string_view text, std::size_t width) {
  if (width_of(text) <= width) return std::string{text};
  constexpr std::string_view dots = "...";
  std::string kept;
  std::size_t used = dots.size();
  for (const char byte : text) {
    used += width_of_byte(byte);
    if (used > width) break;
    kept += byte;
  }
  return kept += dots;
}

std::string wrap(std::string_view text, std::size_t hang) {
  std::string out;
  do {
    const std::string_view line = text.substr(0, text.find('\n'));
    wrap_line(line, hang, out);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  } while (!text.empty());
  return out;
}

}  // namespace hcasim::tools
