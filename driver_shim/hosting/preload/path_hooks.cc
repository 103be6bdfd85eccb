// Calls that take a path, or describe a file.

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "driver_shim/hosting/preload/clocks.h"
#include "driver_shim/hosting/preload/files.h"
#include "driver_shim/hosting/preload/interpose.h"
#include "driver_shim/hosting/preload/paths.h"

namespace hcasim::hosting::preload {
namespace {

constexpr mode_t device_mode = S_IFCHR | 0666;

bool takes_mode(int flags) { return (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE; }

int open_path(int folder, const char* path, int flags, mode_t mode) {
  const Redirected redirected{path};
  if (!redirected.device().empty()) return open_device(redirected.device(), flags);
  if (const int file = open_simulated_cpuinfo(path); file >= 0) return file;
  if (path != nullptr) refresh_port_attributes(redirected.path());
  return HCASIM_NEXT(openat)(folder, redirected.path(), flags, mode);
}

// libibverbs accepts nothing but a character device with the number that sysfs gives.
int describe_device(int result, const Redirected& redirected, struct stat* about) {
  if (result != 0) return result;
  const File* file = find_file({.device = about->st_dev, .inode = about->st_ino});
  const bool is_open_device = file != nullptr && file->is_device();
  if (is_open_device || !redirected.device().empty()) {
    about->st_mode = device_mode;
    about->st_rdev = is_open_device ? file->device_number : device_number(redirected.device());
    about->st_size = 0;
  }
  return 0;
}

}  // namespace

extern "C" int open_hook(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return open_path(AT_FDCWD, path, flags, mode);
}
HCASIM_INTERPOSE(open, open_hook);
HCASIM_INTERPOSE(open64, open_hook);
HCASIM_INTERPOSE(__open_2, open_hook);
HCASIM_INTERPOSE(__open64_2, open_hook);

extern "C" int openat_hook(int folder, const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return open_path(folder, path, flags, mode);
}
HCASIM_INTERPOSE(openat, openat_hook);
HCASIM_INTERPOSE(openat64, openat_hook);
HCASIM_INTERPOSE(__openat_2, openat_hook);
HCASIM_INTERPOSE(__openat64_2, openat_hook);

extern "C" FILE* fopen_hook(const char* path, const char* mode) {
  if (const int file = open_simulated_cpuinfo(path); file >= 0) return fdopen(file, mode);
  const Redirected redirected{path};
  if (path != nullptr) refresh_port_attributes(redirected.path());
  return HCASIM_NEXT(fopen)(redirected.path(), mode);
}
HCASIM_INTERPOSE(fopen, fopen_hook);
HCASIM_INTERPOSE(fopen64, fopen_hook);

extern "C" int stat_hook(const char* path, struct stat* about) {
  const Redirected redirected{path};
  return describe_device(HCASIM_NEXT(stat)(redirected.path(), about), redirected, about);
}
HCASIM_INTERPOSE(stat, stat_hook);
HCASIM_INTERPOSE(stat64, stat_hook);

extern "C" int lstat_hook(const char* path, struct stat* about) {
  const Redirected redirected{path};
  return describe_device(HCASIM_NEXT(lstat)(redirected.path(), about), redirected, about);
}
HCASIM_INTERPOSE(lstat, lstat_hook);
HCASIM_INTERPOSE(lstat64, lstat_hook);

extern "C" int fstat_hook(int descriptor, struct stat* about) {
  return describe_device(HCASIM_NEXT(fstat)(descriptor, about), Redirected{nullptr}, about);
}
HCASIM_INTERPOSE(fstat, fstat_hook);
HCASIM_INTERPOSE(fstat64, fstat_hook);

extern "C" int fstatat_hook(int folder, const char* path, struct stat* about, int flags) {
  const Redirected redirected{path};
  const int result = HCASIM_NEXT(fstatat)(folder, redirected.path(), about, flags);
  return describe_device(result, redirected, about);
}
HCASIM_INTERPOSE(fstatat, fstatat_hook);
HCASIM_INTERPOSE(fstatat64, fstatat_hook);

// What a library built for glibc 2.32 or older calls instead.
extern "C" int xstat_hook(int /*version*/, const char* path, struct stat* about) {
  return stat_hook(path, about);
}
HCASIM_INTERPOSE(__xstat, xstat_hook);
HCASIM_INTERPOSE(__xstat64, xstat_hook);

extern "C" int fxstat_hook(int /*version*/, int descriptor, struct stat* about) {
  return fstat_hook(descriptor, about);
}
HCASIM_INTERPOSE(__fxstat, fxstat_hook);
HCASIM_INTERPOSE(__fxstat64, fxstat_hook);

extern "C" int statx_hook(int folder, const char* path, int flags, unsigned mask,
                          struct statx* about) {
  const Redirected redirected{path};
  const int result = HCASIM_NEXT(statx)(folder, redirected.path(), flags, mask, about);
  if (result == 0 && !redirected.device().empty()) {
    const dev_t number = device_number(redirected.device());
    about->stx_mode = device_mode;
    about->stx_rdev_major = major(number);
    about->stx_rdev_minor = minor(number);
    about->stx_size = 0;
  }
  return result;
}
HCASIM_INTERPOSE(statx, statx_hook);

extern "C" DIR* opendir_hook(const char* path) {
  return HCASIM_NEXT(opendir)(Redirected{path}.path());
}
HCASIM_INTERPOSE(opendir, opendir_hook);

extern "C" int scandir_hook(const char* path, dirent*** entries, int (*select)(const dirent*),
                            int (*compare)(const dirent**, const dirent**)) {
  return HCASIM_NEXT(scandir)(Redirected{path}.path(), entries, select, compare);
}
HCASIM_INTERPOSE(scandir, scandir_hook);
HCASIM_INTERPOSE(scandir64, scandir_hook);

extern "C" int access_hook(const char* path, int mode) {
  return HCASIM_NEXT(access)(Redirected{path}.path(), mode);
}
HCASIM_INTERPOSE(access, access_hook);

extern "C" int faccessat_hook(int folder, const char* path, int mode, int flags) {
  return HCASIM_NEXT(faccessat)(folder, Redirected{path}.path(), mode, flags);
}
HCASIM_INTERPOSE(faccessat, faccessat_hook);

extern "C" int chdir_hook(const char* path) { return HCASIM_NEXT(chdir)(Redirected{path}.path()); }
HCASIM_INTERPOSE(chdir, chdir_hook);

extern "C" ssize_t readlink_hook(const char* path, char* target, size_t size) {
  return HCASIM_NEXT(readlink)(Redirected{path}.path(), target, size);
}
HCASIM_INTERPOSE(readlink, readlink_hook);

extern "C" char* realpath_hook(const char* path, char* resolved) {
  return HCASIM_NEXT(realpath)(Redirected{path}.path(), resolved);
}
HCASIM_INTERPOSE(realpath, realpath_hook);
HCASIM_INTERPOSE(__realpath_chk, realpath_hook);

// `ls -l` asks for these, and complains if the file seems to be missing.
extern "C" ssize_t getxattr_hook(const char* path, const char* name, void* value, size_t size) {
  return HCASIM_NEXT(getxattr)(Redirected{path}.path(), name, value, size);
}
HCASIM_INTERPOSE(getxattr, getxattr_hook);

extern "C" ssize_t lgetxattr_hook(const char* path, const char* name, void* value, size_t size) {
  return HCASIM_NEXT(lgetxattr)(Redirected{path}.path(), name, value, size);
}
HCASIM_INTERPOSE(lgetxattr, lgetxattr_hook);

}  // namespace hcasim::hosting::preload
