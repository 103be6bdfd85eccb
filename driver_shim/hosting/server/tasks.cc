#include "driver_shim/hosting/server/tasks.h"

#include <fcntl.h>

#include <ctime>
#include <filesystem>
#include <sstream>

#include "driver_shim/hosting/server/descriptor.h"

namespace hcasim::hosting {
namespace {

// The value on a line of /proc/PID/status, and what follows. "0" if the thread has just gone.
const char* status_field(const std::string& status, const std::string& name) {
  const std::size_t place = status.find("\n" + name + ":\t");
  return place == std::string::npos ? "0" : &status[place + name.size() + 3];
}

Task read_task(pid_t process, const std::filesystem::path& folder) {
  const std::string status = Descriptor::open(folder / "status", O_RDONLY).text();
  const auto count = [&](const char* name) {
    return std::strtoull(status_field(status, name), nullptr, 10);
  };
  // A wait for the disk, or for a tracer, ends without the simulator's help.
  const char state = *status_field(status, "State");
  return {.process = process,
          .thread = std::stoi(folder.filename()),
          .runnable = state == 'R' || state == 'D' || state == 't',
          .switches = count("voluntary_ctxt_switches") + count("nonvoluntary_ctxt_switches")};
}

std::vector<std::filesystem::path> task_folders(pid_t process) {
  std::vector<std::filesystem::path> folders;
  std::error_code gone;
  std::filesystem::directory_iterator entry{"/proc/" + std::to_string(process) + "/task", gone};
  for (; !gone && entry != std::filesystem::directory_iterator{}; entry.increment(gone)) {
    folders.push_back(entry->path());
  }
  return folders;
}

}  // namespace

std::vector<Task> list_tasks(std::set<pid_t> processes, const std::set<pid_t>& except) {
  const pid_t simulator = ::getpid();
  processes.insert(simulator);
  std::vector<pid_t> to_visit{processes.begin(), processes.end()};
  std::vector<Task> tasks;
  while (!to_visit.empty()) {
    const pid_t process = to_visit.back();
    to_visit.pop_back();
    for (const std::filesystem::path& folder : task_folders(process)) {
      if (process != simulator && !except.contains(std::stoi(folder.filename()))) {
        tasks.push_back(read_task(process, folder));
      }
      std::istringstream children{Descriptor::open(folder / "children", O_RDONLY).text()};
      for (pid_t child = 0; children >> child;) {
        if (processes.insert(child).second) to_visit.push_back(child);
      }
    }
  }
  return tasks;
}

std::chrono::nanoseconds processor_time(pid_t process) {
  clockid_t clock{};
  timespec used{};
  if (::clock_getcpuclockid(process, &clock) == 0) ::clock_gettime(clock, &used);
  return std::chrono::seconds{used.tv_sec} + std::chrono::nanoseconds{used.tv_nsec};
}

}  // namespace hcasim::hosting
