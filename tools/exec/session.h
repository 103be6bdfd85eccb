#pragma once

#include <optional>
#include <string>

#include "tools/exec/launcher.h"

namespace hcasim::hosting {
class Server;
}

namespace hcasim::tools {

struct Verdict {
  int status = 0;  // for hcasim to exit with
  std::optional<std::string> failure;
  std::optional<std::string> server_failure;  // which does not change the status
  bool was_killed = false;                    // a signal ended the program or its server
};

// Starts the shell command `server`, if any, then `program` once that listens, and runs the
// simulator until both have ended. No descendant is left. `signal_pipe` is the Front's, and SIGCHLD
// must be blocked.
Verdict run_session(hosting::Server& simulator, const Launcher& launcher, const Command& program,
                    const std::optional<std::string>& server, int signal_pipe);

}  // namespace hcasim::tools
