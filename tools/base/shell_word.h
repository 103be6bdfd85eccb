#pragma once

#include <string>
#include <string_view>

namespace hcasim::tools {

// Any text as one word for bash or busybox's shell. It is on one line, since sbatch looks for
// directives in every line of a script, quoted or not, and refuses one with a CR LF.
std::string shell_word(std::string_view text);

}  // namespace hcasim::tools
