#include "models/host/pcie.h"

#include <algorithm>
#include <array>
#include <catch2/catch.hpp>
#include <vector>

#include "models/host/host.h"
#include "sim/thread.h"
#include "tests/models/host/slot.h"

namespace hcasim::host {
namespace {

using namespace std::chrono_literals;

// A host whose card has one register.
struct Bench : PciFunction {
  Bench() { pcie.plug(*this); }

  void on_write(const MmioWrite& write) override {
    stores.push_back(write);
    stored_at = simulation.now();
  }
  void on_read(std::uint32_t /*bar*/, std::uint64_t /*offset*/, Bytes into) override {
    std::ranges::fill(into, stores.empty() ? 0 : stores.back().data().front());
  }

  sim::BufferRef buffer_of(std::uint8_t value) {
    sim::BufferRef buffer = simulation.buffers.take();
    std::ranges::fill(buffer->bytes(), value);
    return buffer;
  }
  std::uint8_t peek(std::uint32_t offset = 0) {
    std::uint8_t value = 0;
    host.memory().read(page + offset, {&value, 1});
    return value;
  }
  void run_until(Time end) { simulation.scheduler.run_until(end); }

  sim::Simulation simulation;
  Host host{simulation, test_slot, {}};
  Pcie& pcie = host.pcie();
  BusAddress page = host.memory().allocate(page_size);
  std::vector<MmioWrite> stores;
  Time stored_at = never;
};

TEST_CASE_METHOD(Bench, "a write changes memory when it lands, and not before") {
  std::vector<DmaWritten> seen;
  pcie.written().attach([&](const DmaWritten& event) { seen.push_back(event); });
  const Time lands = pcie.write(page, buffer_of(7), 0, 4096);
  CHECK(lands == (4096 + 16 * 24) * byte_time + 200ns);
  run_until(lands - Time{1});
  CHECK(peek() == 0);
  run_until(lands);
  CHECK(peek(4095) == 7);
  REQUIRE(seen.size() == 1);
  CHECK(seen[0].time == lands);
  CHECK(seen[0].address == page);
  CHECK(seen[0].length == 4096);
}

TEST_CASE_METHOD(Bench, "a read samples memory when it reaches the host") {
  const sim::BufferRef into = buffer_of(9);
  const Time done = pcie.read(page, into, 8, 64);
  const Time reaches_host = 24 * byte_time + 200ns;
  CHECK(done == reaches_host + 100ns + (20 + 64) * byte_time + 200ns);
  run_until(reaches_host - Time{1});
  host.memory().fill(page, 64, 1);
  run_until(reaches_host);
  host.memory().fill(page, 64, 2);
  run_until(done);
  CHECK(into->bytes()[7] == 9);
  CHECK(into->bytes()[8] == 1);
  CHECK(into->bytes()[71] == 1);
  CHECK(into->bytes()[72] == 9);
}

TEST_CASE_METHOD(Bench, "neither a read nor an interrupt passes an earlier write") {
  std::uint8_t seen_by_handler = 0;
  pcie.set_interrupt_handler(3, [&] { seen_by_handler = peek(); });
  const sim::BufferRef into = buffer_of(0);
  const Time lands = pcie.write(page, buffer_of(7), 0, 4096);
  CHECK(pcie.interrupt(3) == lands + (24 + 4) * byte_time);
  pcie.interrupt(4);  // has no handler
  pcie.read(page, into, 0, 1);
  simulation.scheduler.settle();
  CHECK(seen_by_handler == 7);
  CHECK(into->bytes()[0] == 7);
}

TEST_CASE_METHOD(Bench, "tags and the write buffer push back") {
  const Time first_request_done = pcie.read(page, buffer_of(0), 0, 512);
  for (int request = 1; request < 31; ++request) pcie.read(page, buffer_of(0), 0, 512);
  CHECK(pcie.read_slot_at() == 0ns);
  pcie.read(page, buffer_of(0), 0, 512);
  CHECK(pcie.read_slot_at() == first_request_done);

  const Time first_leaves = pcie.write(page, buffer_of(0), 0, 64) - 200ns;
  const Time second_leaves = pcie.write(page, buffer_of(0), 0, 4096) - 200ns;
  pcie.write(page, buffer_of(0), 0, 4000);
  CHECK(pcie.write_room_at(32) == 0ns);
  CHECK(pcie.write_room_at(96) == first_leaves);
  CHECK(pcie.write_room_at(97) == second_leaves);
}

TEST_CASE_METHOD(Bench, "a BlueFlame burst arrives whole") {
  run_until(1us);
  pcie.mmio_write(2, 0x1000, std::vector<std::uint8_t>(512, 5));
  simulation.scheduler.settle();
  CHECK(stored_at == 1us + (512 + 2 * 24) * byte_time + 200ns);
  REQUIRE(stores.size() == 1);
  CHECK(stores[0].bar == 2);
  CHECK(stores[0].offset == 0x1000);
  CHECK(stores[0].sent == 1us);
  CHECK(std::ranges::count(stores[0].data(), 5) == 512);
}

TEST_CASE_METHOD(Bench, "an MMIO read takes a round trip, behind earlier stores") {
  std::array<std::uint8_t, 4> value{};
  Time took{};
  const sim::Thread driver{simulation.scheduler, "driver", [&] {
                             const Time start = sim::now();
                             pcie.mmio_write(0, 0, std::array<std::uint8_t, 4>{6});
                             pcie.mmio_read(0, 0, value);
                             took = sim::now() - start;
                           }};
  simulation.scheduler.settle();
  CHECK(value[3] == 6);
  CHECK(took == (24 + 4 + 24 + 20 + 4) * byte_time + 400ns);
}

}  // namespace
}  // namespace hcasim::host
