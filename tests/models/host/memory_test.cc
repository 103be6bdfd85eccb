#include <algorithm>
#include <catch2/catch.hpp>
#include <set>
#include <vector>

#include "models/host/address_space.h"
#include "models/host/sparse_memory.h"
#include "sim/simulation.h"
#include "tests/support/property.h"

namespace hcasim::host {
namespace {

using namespace std::chrono_literals;
using Data = std::vector<std::uint8_t>;
using test::pick;

struct MemoryBench {
  Data on_bus(BusAddress address, std::size_t length) {
    Data data(length);
    memory.read(address, data);
    return data;
  }
  Data in_program(VirtualAddress address, std::size_t length) const {
    Data data(length);
    space.read(address, data);
    return data;
  }

  SparseMemory memory;
  SimulatedAddressSpace space{memory};
};

TEST_CASE_METHOD(MemoryBench, "unmapped memory reads as ones and drops writes") {
  const auto address = GENERATE(BusAddress{0}, SparseMemory::own_begin, BusAddress{~0ULL - 1});
  memory.write(address, Data{1, 2, 3, 4});
  CHECK(on_bus(address, 4) == Data(4, 0xff));
}

TEST_CASE_METHOD(MemoryBench,
                 "a kernel buffer is zeroed, aligned and contiguous, and ends in a gap") {
  memory.allocate(1);
  const BusAddress buffer = memory.allocate(8 * KiB, 64 * KiB);
  CHECK(raw(buffer) % (64 * KiB) == 0);
  memory.write(buffer + 4095, Data{1, 2});
  CHECK(on_bus(buffer + 4094, 4) == Data{0, 1, 2, 0});
  CHECK(on_bus(buffer + 8191, 2) == Data{0, 0xff});

  memory.release(buffer, 8 * KiB);
  CHECK(memory.allocate(8 * KiB, 64 * KiB) != buffer);
  CHECK(on_bus(buffer + 4095, 2) == Data(2, 0xff));
}

TEST_CASE_METHOD(MemoryBench, "a program's pages are distinct and never neighbours on the bus") {
  const VirtualAddress buffer = space.allocate(4 * MiB);
  const std::vector<BusAddress> pages = space.pin(buffer, 4 * MiB, Pin::writable).value();
  CHECK(std::set(pages.begin(), pages.end()).size() == 1024);
  CHECK(std::ranges::adjacent_find(pages, [](BusAddress page, BusAddress next) {
          return page + page_size == next;
        }) == pages.end());

  space.write(buffer + 4095, Data{7, 8});
  CHECK(on_bus(pages[0] + 4095, 1) == Data{7});
  CHECK(on_bus(pages[1], 1) == Data{8});
}

TEST_CASE_METHOD(MemoryBench, "pinning gives each page touched, and fails outside a buffer") {
  const VirtualAddress buffer = space.allocate(8 * KiB);
  space.allocate(8 * KiB);
  CHECK(space.pin(buffer + 4095, 2, Pin::writable).value().size() == 2);
  CHECK(space.pin(buffer + 4095, 0, Pin::writable).value().empty());
  CHECK_FALSE(space.pin(buffer, 8 * KiB + 1, Pin::writable));
  CHECK_FALSE(space.pin(buffer, ~0ULL, Pin::writable));
  CHECK_FALSE(space.pin(VirtualAddress{0}, 1, Pin::writable));
  space.release(buffer, 8 * KiB);
  CHECK_FALSE(space.pin(buffer, 1, Pin::writable));
}

TEST_CASE_METHOD(MemoryBench, "a filled buffer needs no storage, up to the limit of all memory") {
  const VirtualAddress buffer = space.allocate(64 * GiB, 0x5a);
  space.write(buffer + 40 * GiB, Data{1});
  CHECK(in_program(buffer + (40 * GiB - 1), 3) == Data{0x5a, 1, 0x5a});
  CHECK_THROWS_WITH(space.allocate(1024 * GiB), Catch::Contains("1 TiB"));
  CHECK_THROWS_WITH(memory.allocate(~0ULL), Catch::Contains("1 TiB"));
}

TEST_CASE("writes and fills act as on a plain array") {
  test::check_property([] {
    constexpr std::uint32_t size = 5 * page_size;
    MemoryBench bench;
    const VirtualAddress buffer = bench.space.allocate(size, 0x5a);
    Data expected(size, 0x5a);
    for (std::uint8_t step = 1; step <= 8; ++step) {
      const auto offset = pick(0U, size - 1);
      const Data data(pick(0U, size - offset), step);
      if (pick(0, 1) == 0) {
        bench.space.write(buffer + offset, data);
      } else {
        bench.space.fill(buffer + offset, data.size(), step);
      }
      std::ranges::copy(data, expected.begin() + offset);
    }
    RC_ASSERT(bench.in_program(buffer, size) == expected);
  });
}

TEST_CASE_METHOD(MemoryBench, "an outside memory answers for its own pages while it is attached") {
  struct Guest final : Memory {
    void read(BusAddress /*address*/, Bytes into) override { std::ranges::fill(into, 0x11); }
    void write(BusAddress address, ConstBytes /*from*/) override { written.push_back(address); }
    std::vector<BusAddress> written;
  } guest;
  memory.attach(BusAddress{0x1000}, page_size, guest);
  CHECK(on_bus(BusAddress{0x1fff}, 2) == Data{0x11, 0xff});
  memory.write(BusAddress{0xfff}, Data{1, 2});
  CHECK(guest.written == std::vector{BusAddress{0x1000}});
  memory.detach(guest);
  CHECK(on_bus(BusAddress{0x1000}, 1) == Data{0xff});
}

TEST_CASE_METHOD(MemoryBench, "a watcher wakes only for writes to its range") {
  sim::Simulation simulation;
  sim::Signal signal;
  const VirtualAddress buffer = space.allocate(8 * KiB);
  space.watch(buffer + 5000, 1, signal);
  int looks = 0;
  const sim::Thread poller{simulation.scheduler, "poller",
                           [&] { signal.wait_for("nothing", [&] { return ++looks < 0; }); }};
  const auto wakes_for = [&](std::uint32_t offset, std::uint32_t length) {
    simulation.scheduler.settle();
    looks = 0;
    memory.write(SimulatedAddressSpace::translate(buffer + offset), Data(length));
    simulation.scheduler.settle();
    return looks == 1;
  };
  CHECK_FALSE(wakes_for(4990, 10));
  CHECK_FALSE(wakes_for(5001, 10));
  CHECK(wakes_for(4990, 11));
  space.fill(buffer, 8 * KiB, 1);
  CHECK(wakes_for(5000, 1));
  space.unwatch(buffer + 5000, 1, signal);
  CHECK_FALSE(wakes_for(5000, 1));
}

}  // namespace
}  // namespace hcasim::host
