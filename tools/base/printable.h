#pragma once

#include <string>
#include <string_view>

namespace hcasim::tools {

// Text that is safe to show: each control character but a newline or a tab becomes '?', so that a
// name cannot move a terminal's cursor, or set its colours or title.
std::string printable(std::string_view text);

}  // namespace hcasim::tools
