#include "tools/base/shell_word.h"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/engine/load/text.h"

namespace hcasim::tools {
namespace {

bool needs_no_quotes(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
         (byte >= '0' && byte <= '9') || std::string_view{"-_./"}.find(byte) != std::string::npos;
}

}  // namespace

std::string shell_word(std::string_view text) {
  if (!text.empty() && std::ranges::all_of(text, needs_no_quotes)) return std::string{text};
  std::string word = "'";
  for (const char byte : text) {
    if (byte == '\'') {
      word += R"('\'')";
    } else if (scenarios::is_control(byte)) {
      word += fmt::format(R"('$'\x{:02x}'')", static_cast<int>(byte));
    } else {
      word += byte;
    }
  }
  return word + '\'';
}

}  // namespace hcasim::tools
