#include <fcntl.h>
#include <sys/mman.h>

#include <array>
#include <bit>
#include <catch2/catch.hpp>

#include "driver_shim/hosting/server/iommu.h"

namespace hcasim::hosting {
namespace {

using host::page_size;
using host::Pin;

// Three pages of this process, behind a bus.
struct PinnedBench {
  explicit PinnedBench(bool by_mem_file)
      : memory{::getpid(),
               by_mem_file ? Descriptor::open("/proc/self/mem", O_RDWR) : Descriptor{}} {}
  PinnedBench(const PinnedBench&) = delete;
  PinnedBench& operator=(const PinnedBench&) = delete;
  ~PinnedBench() { ::munmap(pages, length); }

  std::uint8_t read(host::BusAddress from) {
    std::uint8_t byte = 0;
    bus.read(from, {&byte, 1});
    return byte;
  }

  static constexpr std::size_t length = std::size_t{3} * page_size;
  std::uint8_t* pages = static_cast<std::uint8_t*>(
      ::mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  host::VirtualAddress address{std::bit_cast<std::uint64_t>(pages)};
  host::SparseMemory bus;
  Iommu iommu{bus};
  ProcessMemory memory;
  int writes = 0;
  Iommu::Domain domain{iommu, memory, [this] { ++writes; }};
};

TEST_CASE("DMA reaches a process's pinned pages, and no others") {
  PinnedBench bench{GENERATE(true, false)};
  const auto pinned = bench.domain.pin(bench.address + 4000, 200, Pin::writable).value();
  REQUIRE(pinned.size() == 2);

  bench.bus.write(pinned[1] + 5, std::array<std::uint8_t, 3>{1, 2, 3});
  bench.bus.write(pinned[1] + 9, std::array<std::uint8_t, 1>{4});
  const std::uint8_t* written = bench.pages + page_size + 4;
  CHECK(std::vector(written, written + 7) == std::vector<std::uint8_t>{0, 1, 2, 3, 0, 4, 0});
  CHECK(bench.writes == 2);
  bench.pages[7] = 42;
  CHECK(bench.read(pinned[0] + 7) == 42);
  CHECK(bench.read(pinned[0] + page_size) == 0xff);
  CHECK(bench.read(pinned[1] + 2ULL * page_size) == 0xff);
}

TEST_CASE("a range stays on the bus until each pin of it is undone") {
  PinnedBench bench{true};
  const host::BusAddress page = bench.domain.pin(bench.address, 8, Pin::writable).value()[0];
  REQUIRE(bench.domain.pin(bench.address + 8, 8, Pin::writable));
  bench.domain.unpin(bench.address, 8);
  CHECK(bench.read(page) == 0);
  bench.domain.unpin(bench.address + 8, 8);
  CHECK(bench.read(page) == 0xff);
}

TEST_CASE("pinning checks protection, and later unmapping harms nothing") {
  PinnedBench bench{GENERATE(true, false)};
  const auto pinned = bench.domain.pin(bench.address, PinnedBench::length, Pin::writable).value();
  ::mprotect(bench.pages + page_size, page_size, PROT_READ);
  CHECK(bench.domain.pin(bench.address, PinnedBench::length, Pin::read_only));
  CHECK_FALSE(bench.domain.pin(bench.address, PinnedBench::length, Pin::writable));
  CHECK_FALSE(bench.domain.pin(bench.address, ~std::uint64_t{0}, Pin::read_only));

  ::munmap(bench.pages + page_size, page_size);
  const bool pins_hole = bench.domain.pin(bench.address, page_size + 1, Pin::read_only).has_value();
  bench.bus.write(pinned[1], std::array<std::uint8_t, 2>{1, 2});
  CHECK(bench.read(pinned[1]) == 0xff);
  CHECK_FALSE(pins_hole);
  CHECK(bench.writes == 0);
}

TEST_CASE("an older kernel's list of mappings gives the same answers") {
  const std::string maps =
      "1000-3000 rw-p 00000000 00:00 0\n"
      "3000-4000 r--p 00000000 08:01 77 /usr/lib/a-w.so\n"
      "5000-6000 ---p 00000000 00:00 0\n";
  CHECK(listing_allows(maps, 0x1000, 0x3000, Pin::writable));
  CHECK(listing_allows(maps, 0x2fff, 0x4000, Pin::read_only));
  CHECK_FALSE(listing_allows(maps, 0x2fff, 0x3001, Pin::writable));
  CHECK_FALSE(listing_allows(maps, 0xfff, 0x1001, Pin::read_only));
  CHECK_FALSE(listing_allows(maps, 0x3000, 0x4001, Pin::read_only));
  CHECK_FALSE(listing_allows(maps, 0x5000, 0x5001, Pin::read_only));
  CHECK_FALSE(listing_allows(maps, 0x6000, 0x6001, Pin::read_only));
}

}  // namespace
}  // namespace hcasim::hosting
