#include "tools/base/printable.h"

#include "scenarios/engine/load/text.h"

namespace hcasim::tools {

std::string printable(std::string_view text) {
  std::string shown;
  for (const char byte : text) {
    // U+0080 to U+009F are controls too. One of them does what ESC [ does.
    if (shown.ends_with('\xc2') && (byte & 0xe0) == 0x80) {
      shown.back() = '?';
    } else {
      shown += scenarios::is_control(byte) && byte != '\n' && byte != '\t' ? '?' : byte;
    }
  }
  return shown;
}

}  // namespace hcasim::tools
