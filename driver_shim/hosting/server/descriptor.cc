#include "driver_shim/hosting/server/descriptor.h"

#include <fcntl.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace hcasim::hosting {

Descriptor Descriptor::open(const std::string& path, int flags) {
  return Descriptor{::open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)};
}

std::string Descriptor::text() const {
  std::string text;
  std::array<char, 4096> block;
  while (true) {
    const ssize_t got =
        ::pread(number_, block.data(), block.size(), static_cast<off_t>(text.size()));
    if (got < 0) return {};
    if (got == 0) return text;
    text.append(block.data(), got);
  }
}

void throw_errno(const std::string& action) {
  throw std::system_error{errno, std::generic_category(), "cannot " + action};
}

}  // namespace hcasim::hosting
