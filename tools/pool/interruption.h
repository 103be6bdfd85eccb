#pragma once

#include <array>
#include <csignal>
#include <stdexcept>

namespace hcasim::tools {

// While this lives, Ctrl-C, SIGTERM and SIGHUP are only noted, so that the stack can unwind and
// tidy up. When it goes, a signal that came has its usual effect, which is what a shell looks for.
// A limit on the size of files is an error, as a full disk is, and not a signal.
class InterruptionScope {
 public:
  static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP, SIGXFSZ};

  InterruptionScope();
  InterruptionScope(const InterruptionScope&) = delete;
  InterruptionScope& operator=(const InterruptionScope&) = delete;
  ~InterruptionScope();

 private:
  std::array<struct sigaction, signals.size()> before_{};
};

struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error{"interrupted"} {}
};

void throw_if_interrupted();

// For a forked child, which has nothing to tidy.
void stop_noting_interruptions();

}  // namespace hcasim::tools
