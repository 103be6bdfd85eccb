#pragma once

#include <sys/types.h>

#include <set>
#include <string>

namespace hcasim::tools {

// How a process ended, as waitpid() gives it.
struct Ending {
  bool succeeded() const { return wait_status == 0; }
  int signal() const;  // that killed it, or 0
  // As a shell would give it: 128 plus the number of a signal.
  int exit_status() const;
  // "exited with status 3"
  std::string describe() const;

  int wait_status = 0;
};

// Makes this process the parent of every descendant that loses its own.
void adopt_orphans();

// A signalfd for SIGCHLD, which must be blocked.
int watch_children();

std::set<pid_t> list_children();

// Kills and reaps children, and the orphans that this leaves, until only the `spared` remain.
void kill_descendants(std::set<pid_t> spared = {});

}  // namespace hcasim::tools
