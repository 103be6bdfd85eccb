#include "tools/command/progress_display.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

namespace hcasim::tools {

ProgressDisplay::ProgressDisplay(std::size_t count, std::string_view noun)
    : progress_{count,
                isatty(STDERR_FILENO) != 0 ? Progress::Audience::terminal : Progress::Audience::log,
                noun} {}

void ProgressDisplay::show() {
  const auto elapsed = std::chrono::steady_clock::now() - began_;
  fmt::print(stderr, "{}", progress_.update(std::chrono::floor<std::chrono::seconds>(elapsed)));
}

void ProgressDisplay::erase() { fmt::print(stderr, "{}", progress_.erase()); }

}  // namespace hcasim::tools
