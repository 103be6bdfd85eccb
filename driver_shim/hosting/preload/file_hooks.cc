// Calls on open files.

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bit>
#include <optional>

#include "driver_shim/hosting/preload/commands.h"
#include "driver_shim/hosting/preload/files.h"
#include "driver_shim/hosting/preload/interpose.h"
#include "driver_shim/hosting/preload/mmio.h"
#include "driver_shim/hosting/preload/spin_probe.h"
#include "driver_shim/hosting/preload/system.h"

namespace hcasim::hosting::preload {
namespace {

// Nothing if the mapping is the kernel's to make.
std::optional<void*> map_if_device(void* address, size_t size, int protection, int flags,
                                   int descriptor, off_t offset) {
  if ((flags & MAP_FIXED) != 0) forget_device_pages(address, size);
  const File* file = (flags & MAP_ANONYMOUS) != 0 ? nullptr : find_file(descriptor);
  if (file == nullptr || !file->is_device()) return std::nullopt;
  return map_device_pages(*file, address, size, protection, flags, offset);
}

}  // namespace

extern "C" ssize_t write_hook(int descriptor, const void* data, size_t size) {
  const File* file = find_file(descriptor);
  if (file != nullptr && file->is_device()) return write_command(descriptor, *file, data, size);
  stop_quick_spin_timer();
  return HCASIM_NEXT(write)(descriptor, data, size);
}
HCASIM_INTERPOSE(write, write_hook);

extern "C" int close_hook(int descriptor) {
  const File* file = find_file(descriptor);
  const int result = HCASIM_NEXT(close)(descriptor);
  report_closed(file);
  return result;
}
HCASIM_INTERPOSE(close, close_hook);

// Files are known by their inodes, so a copy of a descriptor matters only for what it replaces.
extern "C" int dup2_hook(int from, int to) {
  const File* replaced = find_file(to);
  const int result = HCASIM_NEXT(dup2)(from, to);
  report_closed(replaced);
  return result;
}
HCASIM_INTERPOSE(dup2, dup2_hook);

extern "C" int dup3_hook(int from, int to, int flags) {
  const File* replaced = find_file(to);
  const int result = HCASIM_NEXT(dup3)(from, to, flags);
  report_closed(replaced);
  return result;
}
HCASIM_INTERPOSE(dup3, dup3_hook);

extern "C" void* mmap_hook(void* address, size_t size, int protection, int flags, int descriptor,
                           off_t offset) {
  if (const auto pages = map_if_device(address, size, protection, flags, descriptor, offset)) {
    return *pages;
  }
  return HCASIM_NEXT(mmap)(address, size, protection, flags, descriptor, offset);
}
HCASIM_INTERPOSE(mmap, mmap_hook);
HCASIM_INTERPOSE(mmap64, mmap_hook);

extern "C" int munmap_hook(void* address, size_t size) {
  forget_device_pages(address, size);
  return HCASIM_NEXT(munmap)(address, size);
}
HCASIM_INTERPOSE(munmap, munmap_hook);

// Libraries that watch memory, such as UCX, overwrite mmap and munmap with their own, which call
// this.
extern "C" long syscall_hook(long number, long a, long b, long c, long d, long e, long f) {
  if (number == SYS_munmap) forget_device_pages(std::bit_cast<void*>(a), b);
  if (number == SYS_mmap) {
    const auto pages = map_if_device(std::bit_cast<void*>(a), b, static_cast<int>(c),
                                     static_cast<int>(d), static_cast<int>(e), f);
    if (pages) return std::bit_cast<long>(*pages);
  }
  return call_kernel(number, a, b, c, d, e, f);
}
HCASIM_INTERPOSE(syscall, syscall_hook);

}  // namespace hcasim::hosting::preload
