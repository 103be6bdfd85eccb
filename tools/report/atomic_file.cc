#include "tools/report/atomic_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace hcasim::tools {

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

void write_atomically(const std::filesystem::path& file, std::string_view contents) {
  const std::filesystem::path draft =
      file.parent_path() / fmt::format(".{}.{}", file.filename().string(), getpid());
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  const bool done = descriptor >= 0 && write_all(descriptor, contents) && fsync(descriptor) == 0 &&
                    std::rename(draft.c_str(), file.c_str()) == 0;
  const int error = errno;
  if (descriptor >= 0) close(descriptor);
  if (done) return;
  unlink(draft.c_str());
  throw std::system_error{error, std::generic_category(), "cannot write " + file.string()};
}

}  // namespace hcasim::tools
