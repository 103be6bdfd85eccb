#include "driver_shim/hosting/server/tasks.h"

#include <fcntl.h>

#include <cstdlib>
#include <ctime>
#include <string>

namespace hcasim::hosting {
namespace {

// Programs need the simulator's descriptors more, and may have any number of threads.
constexpr std::size_t most_threads_kept_open = 32;

// The value on a line of /proc/PID/status, and what follows. "0" if the thread has just gone.
const char* status_field(const std::string& status, const std::string& name) {
  const std::size_t place = status.find("\n" + name + ":\t");
  return place == std::string::npos ? "0" : &status[place + name.size() + 3];
}

Task read_task(pid_t process, pid_t thread, const std::string& status) {
  const auto count = [&](const char* name) {
    return std::strtoull(status_field(status, name), nullptr, 10);
  };
  // A wait for the disk, or for a tracer, ends without the simulator's help.
  const char state = *status_field(status, "State");
  return {.process = process,
          .thread = thread,
          .runnable = state == 'R' || state == 'D' || state == 't',
          .switches = count("voluntary_ctxt_switches") + count("nonvoluntary_ctxt_switches")};
}

std::vector<pid_t> numbers_in(const std::string& text) {
  std::vector<pid_t> numbers;
  char* end = nullptr;
  for (const char* next = text.c_str();; next = end) {
    const auto number = static_cast<pid_t>(std::strtol(next, &end, 10));
    if (end == next) return numbers;
    numbers.push_back(number);
  }
}

std::string task_folder(pid_t process) { return "/proc/" + std::to_string(process) + "/task/"; }

}  // namespace

std::vector<Task> TaskWatch::look(std::set<pid_t> processes, const std::set<pid_t>& except) {
  const pid_t simulator = ::getpid();
  processes.insert(simulator);
  std::vector<pid_t> to_visit{processes.begin(), processes.end()};
  std::vector<Task> tasks;
  std::set<pid_t> threads;
  while (!to_visit.empty()) {
    const pid_t process = to_visit.back();
    to_visit.pop_back();
    for (const pid_t thread : threads_of(process)) {
      threads.insert(thread);
      const ThreadFiles& files = files_of(process, thread);
      if (process != simulator && !except.contains(thread)) {
        tasks.push_back(read_task(process, thread, files.status.text()));
      }
      for (const pid_t child : numbers_in(files.children.text())) {
        if (processes.insert(child).second) to_visit.push_back(child);
      }
    }
  }
  // The id of one that has gone may be given to another.
  std::erase_if(files_, [&](const auto& entry) { return !threads.contains(entry.first); });
  std::erase_if(folders_, [&](const auto& entry) { return !threads.contains(entry.first); });
  return tasks;
}

std::vector<pid_t> TaskWatch::threads_of(pid_t process) {
  close_files_if_many();
  Folder& folder = folders_[process];
  if (!folder) folder.reset(::opendir(task_folder(process).c_str()));
  if (!folder) return {};
  std::vector<pid_t> threads;
  ::rewinddir(folder.get());
  while (const dirent* entry = ::readdir(folder.get())) {
    for (const pid_t thread : numbers_in(entry->d_name)) threads.push_back(thread);
  }
  return threads;
}

const TaskWatch::ThreadFiles& TaskWatch::files_of(pid_t process, pid_t thread) {
  close_files_if_many();
  ThreadFiles& files = files_[thread];
  if (!files.status) {
    const std::string folder = task_folder(process) + std::to_string(thread);
    files = {Descriptor::open(folder + "/status", O_RDONLY),
             Descriptor::open(folder + "/children", O_RDONLY)};
  }
  return files;
}

void TaskWatch::close_files_if_many() {
  if (files_.size() > most_threads_kept_open) files_.clear();
  if (folders_.size() > most_threads_kept_open) folders_.clear();
}

std::chrono::nanoseconds processor_time(pid_t process) {
  clockid_t clock{};
  timespec used{};
  if (::clock_getcpuclockid(process, &clock) == 0) ::clock_gettime(clock, &used);
  return std::chrono::seconds{used.tv_sec} + std::chrono::nanoseconds{used.tv_nsec};
}

}  // namespace hcasim::hosting
