#include "tools/vm/child_watch.h"

#include <fcntl.h>
#include <sys/wait.h>

#include "tools/exec/status.h"

namespace hcasim::tools::vm {

namespace asio = boost::asio;
using boost::system::error_code;

ChildWatch::ChildWatch(asio::io_context& io, const Origin& origin,
                       std::function<void(int)> on_signal)
    : heritage_{origin.heritage},
      on_signal_{std::move(on_signal)},
      front_{io,
             checked(fcntl(origin.signal_pipe, F_DUPFD_CLOEXEC, 0), "cannot watch for signals")},
      child_signals_{io, watch_children()} {
  await_front();
  await_children();
}

pid_t ChildWatch::start(const Command& command, Group group, std::function<void(Ending)> on_end) {
  Heritage heritage = heritage_;
  // In the background, reading the terminal then fails, where it would stop the whole group.
  sigaddset(&heritage.ignored_signals, SIGTTIN);
  if (group == Group::simulators) {
    heritage.process_group = 0;
    sigaddset(&heritage.ignored_signals, SIGTTOU);
    sigdelset(&heritage.ignored_signals, SIGCHLD);
  }
  const auto input = group == Group::users ? Launcher::Input::inherited : Launcher::Input::none;
  const pid_t child = Launcher{std::move(heritage)}.start(command, input);
  handlers_[child] = std::move(on_end);
  return child;
}

void ChildWatch::await_front() {
  front_.async_read_some(asio::buffer(&signal_, 1), [this](error_code error, std::size_t) {
    if (error == asio::error::operation_aborted) return;
    if (error) return on_signal_(SIGKILL);
    if (signal_ != SIGWINCH && sigismember(&heritage_.ignored_signals, signal_) == 0) {
      return on_signal_(signal_);
    }
    await_front();
  });
}

void ChildWatch::await_children() {
  const auto buffer = asio::buffer(&child_signal_, sizeof child_signal_);
  child_signals_.async_read_some(buffer, [this](error_code error, std::size_t) {
    if (error) return;
    Ending ending;
    pid_t child = 0;
    while ((child = waitpid(-1, &ending.wait_status, WNOHANG)) > 0) {
      if (auto handler = handlers_.extract(child)) handler.mapped()(ending);
    }
    await_children();
  });
}

}  // namespace hcasim::tools::vm
