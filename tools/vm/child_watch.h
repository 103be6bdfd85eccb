#pragma once

#include <sys/signalfd.h>

#include <utility>
// Boost.Asio 1.74 needs the above.
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <functional>
#include <map>

#include "tools/exec/children.h"
#include "tools/exec/launcher.h"

namespace hcasim::tools::vm {

// What the simulator's process has from the Front.
struct Origin {
  Heritage heritage;
  int signal_pipe = -1;
};

// Starts processes, and tells an event loop of their ends, and of signals that should end hcasim.
class ChildWatch {
 public:
  // Only those in the user's process group can use the terminal, and only they get its signals.
  enum class Group { simulators, users };

  // A killed Front counts as SIGKILL.
  ChildWatch(boost::asio::io_context& io, const Origin& origin, std::function<void(int)> on_signal);

  pid_t start(const Command& command, Group group, std::function<void(Ending)> on_end);

 private:
  void await_front();
  void await_children();

  const Heritage& heritage_;
  std::function<void(int)> on_signal_;
  boost::asio::posix::stream_descriptor front_;
  boost::asio::posix::stream_descriptor child_signals_;
  std::map<pid_t, std::function<void(Ending)>> handlers_;
  char signal_ = 0;
  signalfd_siginfo child_signal_{};
};

}  // namespace hcasim::tools::vm
