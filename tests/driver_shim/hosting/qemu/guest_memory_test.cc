#include "driver_shim/hosting/qemu/guest_memory.h"

#include <catch2/catch.hpp>
#include <map>
#include <thread>

#include "tests/driver_shim/hosting/qemu/fake_qemu.h"
#include "tests/support/property.h"

namespace hcasim::hosting::qemu::test {
namespace {

using hcasim::test::pick;

// Two pages that touch on the bus but not in their file, and one at the very top of the bus.
constexpr proxy::MemoryMap three_pages{.addresses = {0x3000, 0x2000, ~std::uint64_t{0xfff}},
                                       .sizes = {0x1000, 0x1000, 0x1000},
                                       .file_offsets = {0, 0x2000, 0x1000}};

struct ThreePages {
  ThreePages() {
    files.push_back(memory_file(0x3000));
    while (files.size() < 3) files.emplace_back(::dup(files[0].get()));
    memory.remap(three_pages, files);
  }

  std::vector<Descriptor> files;
  GuestMemory memory;
};

TEST_CASE_METHOD(ThreePages, "DMA may have any address, and reaches only the guest's RAM") {
  const auto is_ram = [](std::uint64_t at) { return at - 0x2000 < 0x2000 || ~at < 0x1000; };
  const auto near_an_edge = [] { return std::uint64_t{0x1000} * pick(-1, 4) + pick(-40, 40); };
  std::map<std::uint64_t, std::uint8_t> written;
  hcasim::test::check_property([&] {
    std::vector<std::uint8_t> bytes(pick(0, 70));
    const std::uint64_t to = near_an_edge();
    for (std::size_t n = 0; n < bytes.size(); ++n)
      written[to + n] = bytes[n] = pick<std::uint8_t>(1, 254);
    memory.write(host::BusAddress{to}, bytes);

    const std::uint64_t from = near_an_edge();
    memory.read(host::BusAddress{from}, bytes);
    for (std::size_t n = 0; n < bytes.size(); ++n) {
      RC_ASSERT(bytes[n] == (is_ram(from + n) ? written[from + n] : 0xff));
    }
  });
}

TEST_CASE_METHOD(ThreePages, "a map that is refused leaves the old one") {
  proxy::MemoryMap too_long = three_pages;
  too_long.sizes[2] = ~std::uint64_t{0xfff};
  CHECK_THROWS_AS(memory.remap(too_long, files), ProtocolError);
  std::array<std::uint8_t, 1> byte{1};
  memory.read(host::BusAddress{0x2000}, byte);
  CHECK(byte[0] == 0);
}

// Every word of an entry holds its number, and the numbers only rise.
TEST_CASE_METHOD(ThreePages, "whoever sees the end of a DMA write sees all of it") {
  constexpr host::BusAddress entry{0x2000};
  constexpr std::uint32_t entries = 20'000;
  std::array<std::uint32_t, 16> words{};
  const Bytes bytes{reinterpret_cast<std::uint8_t*>(words.data()), sizeof words};

  const std::jthread card{[&] {
    std::array<std::uint32_t, 16> next{};
    for (std::uint32_t number = 1; number <= entries; ++number) {
      next.fill(number);
      memory.write(entry, {reinterpret_cast<const std::uint8_t*>(next.data()), sizeof next});
    }
  }};
  std::size_t stale = 0;
  while (words.back() != entries) {
    memory.read(entry + 60, bytes.last(4));
    memory.read(entry, bytes.first(60));
    stale += std::ranges::min(words) < words.back() ? 1 : 0;
  }
  CHECK(stale == 0);
}

}  // namespace
}  // namespace hcasim::hosting::qemu::test
