// Runs in the guest, and makes each probe on the disk that its argument names, one at a time.

#include "tests/vm/iser/probes.h"

#include <fcntl.h>
#include <sys/uio.h>

#include <algorithm>
#include <cstdio>
#include <vector>

namespace hcasim::test::iser {
namespace {

constexpr std::uint32_t page_bytes = 4096;

// Linux does not register pages that happen to be adjacent on the bus, where the workload's never
// are. One page, used over and over, is never adjacent to itself.
bool make(int disk, Probe probe) {
  alignas(page_bytes) static std::array<char, page_bytes> page{};
  std::vector<iovec> pages;
  for (std::uint32_t done = 0; done < probe.bytes; done += page_bytes) {
    pages.push_back({page.data(), std::min(probe.bytes - done, page_bytes)});
  }
  const auto transfer = probe.writes ? pwritev : preadv;
  return transfer(disk, pages.data(), static_cast<int>(pages.size()), 0) == probe.bytes;
}

bool make_all(const char* path) {
  const int disk = open(path, O_RDWR | O_DIRECT);
  const auto make_twice = [&](Probe probe) { return make(disk, probe) && make(disk, probe); };
  return disk >= 0 && make(disk, marker) && std::ranges::all_of(probes, make_twice);
}

}  // namespace
}  // namespace hcasim::test::iser

int main(int argc, char** argv) {
  if (argc == 2 && hcasim::test::iser::make_all(argv[1])) return 0;
  std::perror("iser_probes DISK");
  return 1;
}
