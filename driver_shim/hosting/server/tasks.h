#pragma once

#include <dirent.h>
#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "driver_shim/hosting/server/descriptor.h"

namespace hcasim::hosting {

// A thread of a real process, as /proc shows it.
struct Task {
  pid_t process = 0;
  pid_t thread = 0;
  bool runnable = false;
  std::uint64_t switches = 0;  // how often it has left a processor

  bool operator==(const Task&) const = default;
};

// Looks at threads again and again. Opening a file in /proc costs more than reading it, so the
// files of one look stay open for the next.
class TaskWatch {
 public:
  // The threads of this process's descendants, and of `processes` and theirs, apart from `except`.
  std::vector<Task> look(std::set<pid_t> processes, const std::set<pid_t>& except);

 private:
  struct ThreadFiles {
    Descriptor status;
    Descriptor children;
  };
  struct CloseFolder {
    void operator()(DIR* folder) const { ::closedir(folder); }
  };
  using Folder = std::unique_ptr<DIR, CloseFolder>;

  std::vector<pid_t> threads_of(pid_t process);
  const ThreadFiles& files_of(pid_t process, pid_t thread);
  void close_files_if_many();

  std::map<pid_t, Folder> folders_;     // by process
  std::map<pid_t, ThreadFiles> files_;  // by thread
};

// Zero for a process that has gone.
std::chrono::nanoseconds processor_time(pid_t process);

}  // namespace hcasim::hosting
