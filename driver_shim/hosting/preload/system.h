#pragma once

// The library's own use of the kernel. These go past every hook, a sanitizer's included, are no
// cancellation points, and are safe in a signal handler.

#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "driver_shim/hosting/protocol.h"

namespace hcasim::hosting::preload {

// Like syscall(), which this library replaces.
long call_kernel(long number, long a, long b, long c, long d, long e, long f);

int open_directly(const char* path, int flags);
void close_directly(int descriptor);
std::optional<protocol::FileId> identify(int descriptor);

// The start of a file, or nothing. A zero follows it in `buffer`.
std::string_view read_file(const char* path, std::span<char> buffer);

// Copies from a pointer that the program gave. False if it is a bad one.
bool copy_from_program(std::span<std::byte> to, const void* from);

void warn(std::string_view message);
[[noreturn]] void give_up(std::string_view message);

inline int fail_with(int error) {
  errno = error;
  return -1;
}

class KeepErrno {
 public:
  KeepErrno() = default;
  KeepErrno(const KeepErrno&) = delete;
  KeepErrno& operator=(const KeepErrno&) = delete;
  ~KeepErrno() { errno = saved_; }

 private:
  int saved_ = errno;
};

// The kernel's form of a signal set.
using Signals = std::uint64_t;
inline constexpr Signals all_signals = ~Signals{0};
constexpr Signals signal_bit(int signal) { return Signals{1} << (signal - 1); }

// Like sigprocmask. Returns the old mask.
Signals change_signal_mask(int how, Signals signals);

class ScopedSignalMask {
 public:
  ScopedSignalMask(int how, Signals signals) : saved_{change_signal_mask(how, signals)} {}
  ScopedSignalMask(const ScopedSignalMask&) = delete;
  ScopedSignalMask& operator=(const ScopedSignalMask&) = delete;
  ~ScopedSignalMask();

  Signals previous() const { return saved_; }

 private:
  Signals saved_;
};

}  // namespace hcasim::hosting::preload
