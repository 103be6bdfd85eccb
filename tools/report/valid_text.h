#pragma once

#include <string>
#include <string_view>

namespace hcasim::tools {

// Any bytes as UTF-8 that XML, a spreadsheet and a terminal all take for text. Tabs and line feeds
// stay, other controls of ASCII become their pictures (U+2400 on), and whatever else is no
// character becomes U+FFFD.
std::string valid_text(std::string_view bytes);

}  // namespace hcasim::tools
