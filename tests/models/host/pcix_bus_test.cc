#include "models/host/pcix_bus.h"

#include "tests/support/printing.h"

namespace hcasim::host {
namespace {

using std::chrono::nanoseconds;

// A clock is 10 ns.
constexpr PcieConfig pcix100{.max_payload_bytes = 512,
                             .max_read_request_bytes = 512,
                             .completion_bytes = 512,
                             .outstanding_reads = 2,
                             .latency = nanoseconds{300},
                             .memory_latency = nanoseconds{100},
                             .pcix_mhz = 100};

TEST_CASE("a PCI-X transaction takes six clocks, and one for every eight bytes") {
  CHECK(PcixBus{pcix100}.dma_write(Time{0}, 0, 64) == nanoseconds{140 + 300});
  CHECK(PcixBus{pcix100}.dma_write(Time{0}, 4, 64) == nanoseconds{150 + 300});
  CHECK(PcixBus{pcix100}.dma_write(Time{0}, 0, 1024) == nanoseconds{1400 + 300});
  CHECK(PcixBus{pcix100}.mmio_write(Time{0}, 0, 8) == nanoseconds{300 + 70});
  CHECK(PcixBus{pcix100}.dma_read(Time{0}, 0, 64).completed == nanoseconds{70 + 700 + 140});
}

TEST_CASE("a PCI-X write uses the bus between a read and its completion, and yields to that") {
  PcixBus bus{pcix100};
  REQUIRE(bus.dma_read(Time{0}, 0, 512).completed == nanoseconds{770 + 700});
  CHECK(bus.dma_write(Time{0}, 0, 256) == nanoseconds{70 + 380 + 300});
  CHECK(bus.dma_write(Time{0}, 0, 256) == nanoseconds{70 + 760 + 700 + 300});
}

TEST_CASE("both directions of PCI-X share its rate") {
  PcixBus bus{pcix100};
  Time end{};
  for (int burst = 0; burst < 100; ++burst) {
    end = std::max(end, bus.dma_read(Time{0}, 0, 512).completed);
    end = std::max(end, bus.dma_write(Time{0}, 0, 512));
  }
  CHECK(end >= 100 * nanoseconds{70 + 700 + 700});
  CHECK(end <= 101 * nanoseconds{70 + 700 + 700});
}

}  // namespace
}  // namespace hcasim::host
