#include "driver_shim/hosting/server/memory_map.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <array>
#include <cerrno>
#include <sstream>

namespace hcasim::hosting {
namespace {

// PROCMAP_QUERY, which came with Linux 6.11. It spares the kernel from printing every mapping.
struct MappingQuery {
  static constexpr std::uint64_t readable = 1;
  static constexpr std::uint64_t writable = 2;

  std::uint64_t size = sizeof(MappingQuery);
  std::uint64_t needs = 0;
  std::uint64_t address = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::array<std::uint64_t, 8> unused{};
};

// Nothing if the kernel is older.
std::optional<bool> query_allows(int maps, std::uint64_t begin, std::uint64_t end, host::Pin use) {
  const auto needs = use == host::Pin::writable ? MappingQuery::writable : MappingQuery::readable;
  while (begin < end) {
    MappingQuery query{.needs = needs, .address = begin};
    if (::ioctl(maps, _IOWR('f', 17, MappingQuery), &query) != 0) {
      return errno == ENOENT || errno == ESRCH ? std::optional{false} : std::nullopt;
    }
    begin = query.end;
  }
  return true;
}

}  // namespace

MemoryMap::MemoryMap(pid_t pid)
    : maps_{Descriptor::open("/proc/" + std::to_string(pid) + "/maps", O_RDONLY)} {}

bool MemoryMap::allows(host::VirtualAddress address, std::uint64_t length, host::Pin use) const {
  const std::uint64_t begin = raw(address);
  const std::uint64_t end = begin + length;
  if (end < begin) return false;
  if (const std::optional<bool> answer = query_allows(maps_.get(), begin, end, use)) return *answer;
  return listing_allows(maps_.text(), begin, end, use);
}

// Lines are in order of address, and start "7f00-7f80 rw-p".
bool listing_allows(const std::string& maps, std::uint64_t begin, std::uint64_t end,
                    host::Pin use) {
  const char needed = use == host::Pin::writable ? 'w' : 'r';
  std::istringstream lines{maps};
  for (std::string line; begin < end && std::getline(lines, line);) {
    const std::uint64_t last = std::stoull(line.substr(line.find('-') + 1, 16), nullptr, 16);
    if (last <= begin) continue;
    const std::string permissions = line.substr(line.find(' ') + 1, 4);
    if (std::stoull(line, nullptr, 16) > begin || permissions.find(needed) == std::string::npos) {
      return false;
    }
    begin = last;
  }
  return begin >= end;
}

}  // namespace hcasim::hosting
