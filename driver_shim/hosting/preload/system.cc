#include "driver_shim/hosting/preload/system.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <array>
#include <csignal>
#include <cstring>

namespace hcasim::hosting::preload {

// Not through dlsym, since allocators make system calls while they start.
long call_kernel(long number, long a, long b, long c, long d, long e, long f) {
  constexpr long largest_errno = 4095;
  long result = number;
  asm volatile("mov %4, %%r10; mov %5, %%r8; mov %6, %%r9; syscall"
               : "+&a"(result)
               : "D"(a), "S"(b), "d"(c), "g"(d), "g"(e), "g"(f)
               : "rcx", "r8", "r9", "r10", "r11", "memory");
  return result < 0 && result >= -largest_errno ? fail_with(static_cast<int>(-result)) : result;
}

int open_directly(const char* path, int flags) {
  return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC));
}

void close_directly(int descriptor) {
  const KeepErrno keep;
  syscall(SYS_close, descriptor);
}

std::optional<protocol::FileId> identify(int descriptor) {
  const KeepErrno keep;
  struct stat about {};
  if (descriptor < 0 || syscall(SYS_fstat, descriptor, &about) != 0) return std::nullopt;
  return protocol::FileId{.device = about.st_dev, .inode = about.st_ino};
}

std::string_view read_file(const char* path, std::span<char> buffer) {
  const KeepErrno keep;
  buffer[0] = '\0';
  const int file = open_directly(path, O_RDONLY);
  if (file < 0) return {};
  const long size = syscall(SYS_read, file, buffer.data(), buffer.size() - 1);
  close_directly(file);
  if (size < 0) return {};
  buffer[size] = '\0';
  return {buffer.data(), static_cast<std::size_t>(size)};
}

bool copy_from_program(std::span<std::byte> to, const void* from) {
  const KeepErrno keep;
  const iovec local{to.data(), to.size()};
  const iovec remote{const_cast<void*>(from), to.size()};
  const long copied = syscall(SYS_process_vm_readv, getpid(), &local, 1UL, &remote, 1UL, 0UL);
  if (copied >= 0 || errno == EFAULT) return copied == static_cast<long>(to.size());

  // Some containers forbid that call. A pipe checks the pointer as well, at a higher price.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return false;
  const auto size = static_cast<long>(to.size());
  const bool whole = syscall(SYS_write, ends[1], from, size) == size &&
                     syscall(SYS_read, ends[0], to.data(), size) == size;
  for (const int end : ends) close_directly(end);
  return whole;
}

void warn(std::string_view message) {
  const KeepErrno keep;
  const auto part = [](std::string_view text) {
    return iovec{const_cast<char*>(text.data()), text.size()};
  };
  const std::array parts{part("hcasim: "), part(message), part("\n")};
  syscall(SYS_writev, STDERR_FILENO, parts.data(), parts.size());
}

void give_up(std::string_view message) {
  constexpr int hcasim_failed = 125;
  warn(message);
  _exit(hcasim_failed);
}

Signals change_signal_mask(int how, Signals signals) {
  Signals old = 0;
  syscall(SYS_rt_sigprocmask, how, &signals, &old, sizeof signals);
  return old;
}

ScopedSignalMask::~ScopedSignalMask() { change_signal_mask(SIG_SETMASK, saved_); }

}  // namespace hcasim::hosting::preload
