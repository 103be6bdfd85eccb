// New threads and programs in timed mode.

#include <alloca.h>
#include <pthread.h>
#include <spawn.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "driver_shim/hosting/preload/clocks.h"
#include "driver_shim/hosting/preload/interpose.h"
#include "driver_shim/hosting/preload/spin_probe.h"

namespace hcasim::hosting::preload {
namespace {

// A new program inherits the trap on the cycle counter but not its handler, and would die in the
// dynamic linker.
template <typename Start>
auto without_traps_on_clocks(Start start) {
  if (!traps_clocks()) return start();
  pause_spin_timers(true);
  trap_cycle_counter(false);
  const auto result = start();
  trap_cycle_counter(true);
  pause_spin_timers(false);
  return result;
}

// Gathers the arguments of execl and its kin. `rest` is left after the null that ends them.
template <typename Exec>
int with_argument_array(const char* first, va_list& rest, Exec exec) {
  va_list counted;
  va_copy(counted, rest);
  std::size_t count = 1;
  for (const char* word = first; word != nullptr; word = va_arg(counted, const char*)) ++count;
  va_end(counted);
  auto** words = static_cast<char**>(alloca(count * sizeof(char*)));
  words[0] = const_cast<char*>(first);
  for (std::size_t i = 1; i < count; ++i) words[i] = va_arg(rest, char*);
  return exec(words);
}

struct ThreadStart {
  void* (*routine)(void*);
  void* argument;
  Picoseconds time;
};

void* run_enlisted(void* given) {
  const ThreadStart start = *static_cast<ThreadStart*>(given);
  std::free(given);
  reach(start.time);
  enlist_thread();
  return start.routine(start.argument);
}

}  // namespace

// A new thread starts at its creator's time.
extern "C" int pthread_create_hook(pthread_t* thread, const pthread_attr_t* attributes,
                                   void* (*routine)(void*), void* argument) {
  if (!is_timed()) return HCASIM_NEXT(pthread_create)(thread, attributes, routine, argument);
  auto* start = static_cast<ThreadStart*>(std::malloc(sizeof(ThreadStart)));
  if (start == nullptr) return EAGAIN;
  *start = {.routine = routine, .argument = argument, .time = thread_time()};
  const int error = HCASIM_NEXT(pthread_create)(thread, attributes, run_enlisted, start);
  if (error != 0) std::free(start);
  return error;
}
HCASIM_INTERPOSE(pthread_create, pthread_create_hook);

extern "C" int execve_hook(const char* path, char* const* words, char* const* variables) {
  return without_traps_on_clocks([&] { return HCASIM_NEXT(execve)(path, words, variables); });
}
HCASIM_INTERPOSE(execve, execve_hook);

extern "C" int execvpe_hook(const char* name, char* const* words, char* const* variables) {
  return without_traps_on_clocks([&] { return HCASIM_NEXT(execvpe)(name, words, variables); });
}
HCASIM_INTERPOSE(execvpe, execvpe_hook);

extern "C" int fexecve_hook(int file, char* const* words, char* const* variables) {
  return without_traps_on_clocks([&] { return HCASIM_NEXT(fexecve)(file, words, variables); });
}
HCASIM_INTERPOSE(fexecve, fexecve_hook);

extern "C" int execv_hook(const char* path, char* const* words) {
  return execve_hook(path, words, environ);
}
HCASIM_INTERPOSE(execv, execv_hook);

extern "C" int execvp_hook(const char* name, char* const* words) {
  return execvpe_hook(name, words, environ);
}
HCASIM_INTERPOSE(execvp, execvp_hook);

extern "C" int execl_hook(const char* path, const char* first, ...) {
  va_list rest;
  va_start(rest, first);
  const int result =
      with_argument_array(first, rest, [&](char** words) { return execv_hook(path, words); });
  va_end(rest);
  return result;
}
HCASIM_INTERPOSE(execl, execl_hook);

extern "C" int execlp_hook(const char* name, const char* first, ...) {
  va_list rest;
  va_start(rest, first);
  const int result =
      with_argument_array(first, rest, [&](char** words) { return execvp_hook(name, words); });
  va_end(rest);
  return result;
}
HCASIM_INTERPOSE(execlp, execlp_hook);

extern "C" int execle_hook(const char* path, const char* first, ...) {
  va_list rest;
  va_start(rest, first);
  const int result = with_argument_array(
      first, rest, [&](char** words) { return execve_hook(path, words, va_arg(rest, char**)); });
  va_end(rest);
  return result;
}
HCASIM_INTERPOSE(execle, execle_hook);

extern "C" int posix_spawn_hook(pid_t* child, const char* path,
                                const posix_spawn_file_actions_t* actions,
                                const posix_spawnattr_t* attributes, char* const* words,
                                char* const* variables) {
  return without_traps_on_clocks(
      [&] { return HCASIM_NEXT(posix_spawn)(child, path, actions, attributes, words, variables); });
}
HCASIM_INTERPOSE(posix_spawn, posix_spawn_hook);

extern "C" int posix_spawnp_hook(pid_t* child, const char* name,
                                 const posix_spawn_file_actions_t* actions,
                                 const posix_spawnattr_t* attributes, char* const* words,
                                 char* const* variables) {
  return without_traps_on_clocks([&] {
    return HCASIM_NEXT(posix_spawnp)(child, name, actions, attributes, words, variables);
  });
}
HCASIM_INTERPOSE(posix_spawnp, posix_spawnp_hook);

extern "C" int system_hook(const char* command) {
  return without_traps_on_clocks([&] { return HCASIM_NEXT(system)(command); });
}
HCASIM_INTERPOSE(system, system_hook);

extern "C" FILE* popen_hook(const char* command, const char* mode) {
  return without_traps_on_clocks([&] { return HCASIM_NEXT(popen)(command, mode); });
}
HCASIM_INTERPOSE(popen, popen_hook);

}  // namespace hcasim::hosting::preload
