#include "tools/pool/progress_display.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <string>

namespace hcasim::tools {
namespace {

// A job in the background must not write over the shell's prompt.
bool is_in_background() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

}  // namespace

std::size_t terminal_columns() {
  winsize size{};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return known ? size.ws_col : std::string::npos;
}

Progress::Audience find_audience() {
  const bool watched = isatty(STDERR_FILENO) != 0 && !is_in_background();
  return watched ? Progress::Audience::terminal : Progress::Audience::log;
}

ProgressDisplay::ProgressDisplay(std::size_t count, std::string_view noun)
    : progress_{count, find_audience(), noun} {}

ProgressDisplay::~ProgressDisplay() { erase(); }

// Progress that cannot be written is no reason to stop.
void ProgressDisplay::show() {
  const auto elapsed =
      std::chrono::floor<std::chrono::seconds>(std::chrono::steady_clock::now() - began_);
  std::fputs(progress_.update(elapsed, terminal_columns()).c_str(), stderr);
}

void ProgressDisplay::erase() { std::fputs(progress_.erase().c_str(), stderr); }

}  // namespace hcasim::tools
