#include "scenarios/engine/load/yaml_limits.h"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/engine/grammar/limits.h"
#include "scenarios/engine/load/text.h"

namespace hcasim::scenarios {
namespace {

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

// The offset of the quote that closes the one at `open`, or the end of the text.
std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t at = open + 1;
  while (at < text.size() && text[at] != text[open]) {
    at += text[at] == '\\' && text[open] == '"' ? 2 : 1;
  }
  return at;
}

}  // namespace

LoadError nested_too_deep(const Location& location) {
  return {location, fmt::format("nesting is deeper than the limit of {}", limits::nesting)};
}

LoadError too_many_values(const Location& location) {
  return {location, fmt::format("more values than the limit of {}, once aliases are expanded",
                                limits::values)};
}

void check_flow_limits(std::string_view text, const std::string& source) {
  std::size_t depth = 0;
  std::size_t values = 0;
  bool value_may_start = true;  // in the middle of plain text, quotes and brackets are only text
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == ' ' || letter == '\t') continue;
    if (letter == '#' && (at == 0 || is_one_of(text[at - 1], " \t\n"))) {
      at = std::min(text.find('\n', at), text.size());
      value_may_start = true;
      continue;
    }
    if (value_may_start && is_one_of(letter, "&!")) {  // an anchor or a tag, before its value
      at = std::min(text.find_first_of(" \t\n", at), text.size());
      continue;
    }
    if (value_may_start && is_one_of(letter, "'\"")) at = closing_quote(text, at);
    if ((value_may_start || depth > 0) && is_one_of(letter, "[{")) ++depth;
    if (depth > 0 && is_one_of(letter, "]}")) --depth;
    if (depth > 0 && letter == ',') ++values;
    if (depth > limits::nesting) throw nested_too_deep(locate(text, at, source));
    if (values > limits::values) throw too_many_values(locate(text, at, source));
    value_may_start = is_one_of(letter, depth > 0 ? "\n:,[{" : "\n:-?");
  }
}

}  // namespace hcasim::scenarios
