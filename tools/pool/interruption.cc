#include "tools/pool/interruption.h"

#include <cstddef>

namespace hcasim::tools {
namespace {

volatile std::sig_atomic_t noted_signal = 0;

void note_signal(int signal) { noted_signal = signal; }

}  // namespace

InterruptionScope::InterruptionScope() {
  for (std::size_t index = 0; index < signals.size(); ++index) {
    sigaction(signals[index], nullptr, &before_[index]);
    if (before_[index].sa_handler == SIG_IGN) continue;  // as under nohup
    // With no SA_RESTART, so that a write to a full pipe gives way too.
    struct sigaction action {};
    action.sa_handler = signals[index] == SIGXFSZ ? SIG_IGN : note_signal;
    sigaction(signals[index], &action, nullptr);
  }
}

InterruptionScope::~InterruptionScope() {
  for (std::size_t index = 0; index < signals.size(); ++index) {
    sigaction(signals[index], &before_[index], nullptr);
  }
  const int signal = noted_signal;
  noted_signal = 0;
  if (signal != 0) std::raise(signal);
}

void throw_if_interrupted() {
  if (noted_signal != 0) throw Interrupted{};
}

void stop_noting_interruptions() {
  for (const int signal : InterruptionScope::signals) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == note_signal) std::signal(signal, SIG_DFL);
  }
}

}  // namespace hcasim::tools
