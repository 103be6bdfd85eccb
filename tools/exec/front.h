#pragma once

#include <csignal>
#include <functional>

namespace hcasim::tools {

// The process that the user started. It only passes signals on and waits. The simulator is its
// child, in another process group, and the programs are the simulator's children, back in this
// group. So a terminal treats the programs as its own, and whichever of hcasim's two processes is
// killed, the other is there to clean up.
class Front {
 public:
  // Whether to pass on a signal such as Ctrl-C's, which a terminal sends to this whole group.
  enum class Keys { reach_programs, passed_on };

  // Blocks the signals that it will pass on. The simulator keeps them blocked.
  explicit Front(Keys keys = Keys::reach_programs);

  // Forks, and gives what `simulator` returns there. Each byte in its pipe is a signal for the
  // programs, and the end of the pipe means that the front has been killed. Throws ExecError if the
  // simulator dies.
  int run(const std::function<int(int signal_pipe)>& simulator);

 private:
  Keys keys_;
  sigset_t awaited_{};
};

}  // namespace hcasim::tools
