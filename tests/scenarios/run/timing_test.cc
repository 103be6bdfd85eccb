// Each shape of a ConnectX-3's curves comes from one mechanism, and has that mechanism's size.

#include <fmt/format.h>

#include <cmath>

#include "models/presets/preset.h"
#include "tests/scenarios/run/run.h"

namespace hcasim::scenarios::testing {
namespace {

const presets::NodeConfig& preset() {
  static const presets::NodeConfig config = presets::connectx3().config();
  return config;
}

double ns(Time time) { return to_microseconds(time) * 1000; }
double ns(Cycles cycles) {
  return ns(Clock::from_megahertz(preset().card.clock_mhz).duration(cycles));
}
double qdr_ns(double bytes) { return bytes * 8 / 32; }
double pcie_ns(double bytes) {
  return bytes * 8 / (8 * 8.0 * 128 / 130 * (100 - preset().pcie.link_layer_percent) / 100);
}
double dma_read_ns() { return ns(2 * preset().pcie.latency + preset().pcie.memory_latency); }

// Whatever reaches a card waits for its next edge.
Approx within_cycles(int cycles, double expected_ns) {
  return Approx(expected_ns).margin(ns(Cycles{cycles}));
}

Settings on_both(const std::string& setting) {
  return {"nodes.a." + setting, "nodes.b." + setting};
}

PointResult measure(const std::string& workload, const Settings& settings) {
  return passing(scenario_of(R"(
name: test
nodes: {a: {device: connectx3}, b: {device: connectx3}}
fabric: {link: qdr, mtu: 2048}
workload: {kind: perftest, client: a, server: b, )" +
                                 workload + "}",
                             settings));
}

double latency_ns(const std::string& workload, const Settings& settings = {}) {
  return metric(measure("iterations: 7, " + workload, settings), "latency_median_us") * 1000;
}

// From one message to the next, once the stream has started.
double period_ns(const std::string& workload, const Settings& settings = {}) {
  const auto elapsed_ns = [&](int iterations) {
    const PointResult result =
        measure(fmt::format("iterations: {}, {}", iterations, workload), settings);
    return iterations * 1000 / metric(result, "message_rate_mops");
  };
  return (elapsed_ns(400) - elapsed_ns(200)) / 200;
}

// How many PCIe round trips, one after another, a write of the ping-pong waits for.
double dma_reads_in(const std::string& settings) {
  const std::string workload = "test: write_lat, " + settings;
  const Settings slower =
      on_both(fmt::format("memory_latency={}ns", ns(preset().pcie.memory_latency) + 1000));
  return std::round((latency_ns(workload, slower) - latency_ns(workload)) / 1000);
}

TEST_CASE("BlueFlame spares the read of the WQE, and inline that of the payload") {
  CHECK(dma_reads_in("size: 2") == 0);
  CHECK(dma_reads_in("size: 2, blueflame: false") == 1);
  CHECK(dma_reads_in("size: 2, inline_size: 0") == 2);
  CHECK(dma_reads_in("size: 221") == 2);
}

// An inline segment's header comes again in each 64 bytes, so 256 hold 28 + 3 * 60 of a write.
TEST_CASE("a WQE is read once if it would have fitted BlueFlame, and otherwise twice") {
  CHECK(dma_reads_in("size: 208") == 0);
  CHECK(dma_reads_in("size: 208, blueflame: false") == 1);
  CHECK(dma_reads_in("size: 209") == 2);
}

TEST_CASE("a WQE does not wait for the slots that are read behind it") {
  const std::string workload = "test: write_lat, size: 2, blueflame: false";
  CHECK(latency_ns(workload, on_both("wqe_fetch_slots=8")) ==
        latency_ns(workload, on_both("wqe_fetch_slots=1")));
}

TEST_CASE("inline data is copied out of its WQE") {
  const std::string workload = "test: write_lat, size: 128";
  CHECK(latency_ns(workload) - latency_ns(workload, on_both("inline_copy=0")) ==
        within_cycles(1, ns(preset().card.inline_copy) * 128 / KiB));
}

TEST_CASE("up to one MTU, a byte crosses each bus and buffer in series") {
  const std::string test = GENERATE("test: write_lat", "test: send_lat", "test: read_lat");
  CAPTURE(test);
  const double gathered = pcie_ns(KiB + 8 * 22);
  const double scattered = pcie_ns(KiB + 4 * 26);
  CHECK(latency_ns(test + ", size: 2048") - latency_ns(test + ", size: 1024") ==
        within_cycles(3, gathered + 2 * ns(preset().card.packet_copy) + qdr_ns(KiB) + scattered));
}

TEST_CASE("beyond one MTU, a packet adds only its time on the link and the port's gap") {
  const std::string test = GENERATE("test: write_lat", "test: send_lat", "test: read_lat");
  CAPTURE(test);
  CHECK((latency_ns(test + ", size: 16KiB") - latency_ns(test + ", size: 8KiB")) / 4 ==
        within_cycles(1, qdr_ns(2048 + 28) + ns(preset().card.transmit_gap)));
}

TEST_CASE("a stream from one QP pauses after each send and each read, but not after a write") {
  const hca::Config& card = preset().card;
  const auto [test, overhead, gap] =
      GENERATE_COPY(table<std::string, int, Cycles>({{"write_bw", 44, Cycles{}},
                                                     {"send_bw", 28, card.send_gap},
                                                     {"read_bw", 32, card.read_gap}}));
  CAPTURE(test);
  CHECK(period_ns("size: 1024, test: " + test) ==
        within_cycles(1, qdr_ns(KiB + overhead) + ns(card.transmit_gap) + ns(gap)));
}

TEST_CASE("on FDR with the largest MTU, the limit is the completions of PCIe reads") {
  CHECK(period_ns("test: write_bw, size: 16KiB", {"fabric.link=fdr", "fabric.mtu=4096"}) ==
        Approx(pcie_ns(128 * (128 + 22))).epsilon(0.02));
}

TEST_CASE("small messages go as fast as one CPU posts them") {
  const host::CpuCosts& cpu = preset().cpu;
  const Time post = cpu.post_call + cpu.post_request + cpu.post_return;
  CHECK(period_ns("test: write_bw, size: 8") == within_cycles(1, ns(post + cpu.doorbell)));
  CHECK(period_ns("test: read_bw, size: 8") == within_cycles(1, ns(post + cpu.blueflame_chunk)));
}

TEST_CASE("on a long cable, a QP completes 16 reads in each round trip") {
  const Settings far{"fabric.cable_delay=5us"};
  CHECK(period_ns("test: read_bw, size: 8, cq_moderation: 1", far) * 16 ==
        Approx(latency_ns("test: read_lat, size: 8", far)).epsilon(0.06));
}

TEST_CASE("atomics take turns, for a PCIe round trip each") {
  const hca::Config& card = preset().card;
  CHECK(period_ns("test: atomic_bw") ==
        within_cycles(2, dma_read_ns() + pcie_ns(26 + 22 + 8) + ns(card.receive.interval) +
                             ns(card.atomic_hold)));
}

TEST_CASE("an atomic is slower than a read because its WQE does not go by BlueFlame") {
  CHECK(latency_ns("test: atomic_lat") - latency_ns("test: read_lat, size: 8") > dma_read_ns());
  CHECK(latency_ns("test: atomic_lat") ==
        Approx(latency_ns("test: read_lat, size: 8, blueflame: false")).epsilon(0.02));
}

}  // namespace
}  // namespace hcasim::scenarios::testing
