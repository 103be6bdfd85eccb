// Two boards with processors, in a kernel that the test owns.

#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>
#include <unistd.h>

#include <array>
#include <catch2/catch.hpp>
#include <chrono>
#include <filesystem>
#include <optional>

#include "scenarios/embed/tlm/card.h"
#include "scenarios/embed/tlm/processor.h"
#include "scenarios/embed/workload/testbed.h"
#include "sim/kernel.h"
#include "tests/scenarios/embed/transfer.h"

namespace hcasim::embed {
namespace {

using namespace std::chrono_literals;
using sc_core::SC_MS;
using sc_core::SC_NS;
using sc_core::sc_time;

constexpr std::uint64_t card_base = 0xf000'0000;

struct BusOptions {
  int wait_ns = 0;       // of each DMA, by wait()
  int annotated_ns = 0;  // the same, by annotation
  bool shared = false;   // one transaction at a time, the processor's too
};

struct Board : sc_core::sc_module {
  Board(const sc_core::sc_module_name& name, Fabric& fabric, BusOptions bus_options)
      : sc_module{name},
        options{bus_options},
        card{"card", fabric, basename()},
        cpu{"cpu", fabric, basename(), card_base} {
    cpu.registers.bind(from_cpu);
    to_card.bind(card.registers);
    card.dma.bind(from_card);
    to_memory.bind(cpu.memory);
    card.interrupt.bind(irq);
    cpu.interrupt.bind(irq);
    from_cpu.register_b_transport(this, &Board::route_access);
    from_card.register_b_transport(this, &Board::route_dma);
  }

  void route_access(tlm::tlm_generic_payload& payload, sc_time& delay) {
    if (options.shared) bus.lock();
    payload.set_address(payload.get_address() - card_base);
    to_card->b_transport(payload, delay);
    if (options.shared) bus.unlock();
  }

  void route_dma(tlm::tlm_generic_payload& payload, sc_time& delay) {
    if (options.shared) bus.lock();
    if (options.wait_ns > 0) wait(options.wait_ns, SC_NS);
    to_memory->b_transport(payload, delay);
    delay += sc_time{static_cast<double>(options.annotated_ns), SC_NS};
    if (options.shared) bus.unlock();
  }

  BusOptions options;
  Card card;
  Processor cpu;
  tlm_utils::simple_target_socket<Board> from_cpu{"from_cpu"};
  tlm_utils::simple_target_socket<Board> from_card{"from_card"};
  tlm_utils::simple_initiator_socket<Board> to_card{"to_card"};
  tlm_utils::simple_initiator_socket<Board> to_memory{"to_memory"};
  sc_core::sc_signal<bool> irq{"irq"};
  sc_core::sc_mutex bus{"bus"};
};

// A send from `a` to `b`, at a fixed time after boot. The same programs run in a testbed.
struct Send {
  static constexpr Time start = 200ms;

  void play(verbs::Context& context, std::size_t side) {
    End end{context, bytes};
    end.post_receive();
    peers.at(side) = verbs::Peer{end.qp.lid(), end.qp.number()};
    sim::sleep_until(start / 2);
    verbs::require(end.qp.connect({}, peers.at(1 - side).value()), "connect");
    sim::sleep_until(start);
    if (side == 0) end.send();
    end.await(mode);
    if (side == 0) return;
    one_way_us = to_microseconds(sim::now() - start);
    intact = end.holds_pattern();
  }

  std::uint32_t bytes = 16 * KiB;
  verbs::WaitMode mode = verbs::WaitMode::interrupt;
  std::array<std::optional<verbs::Peer>, 2> peers;
  double one_way_us = 0;
  bool intact = false;
};

struct Platform {
  explicit Platform(BusOptions bus = {}, const Setup& setup = pair_of("connectx3"))
      : fabric{"fabric", setup}, a{"a", fabric, bus}, b{"b", fabric, bus} {
    a.cpu.spawn("the sender", [this] { send.play(a.cpu.open(), 0); });
    b.cpu.spawn("the receiver", [this] { send.play(b.cpu.open(), 1); });
  }

  // It must have gone well.
  double one_way_us() const {
    REQUIRE(a.cpu.finished());
    REQUIRE(b.cpu.finished());
    REQUIRE(send.intact);
    return send.one_way_us;
  }

  Send send;
  Fabric fabric;
  Board a;
  Board b;
};

double in_testbed(Send send = {}) {
  Testbed testbed{pair_of("connectx3")};
  testbed.spawn("the sender", [&] { send.play(testbed.open("a"), 0); });
  testbed.spawn("the receiver", [&] { send.play(testbed.open("b"), 1); });
  REQUIRE(testbed.run().failures == std::vector<std::string>{});
  return send.one_way_us;
}

double on_bus(BusOptions bus, const Send& send = {}) {
  const sim::Kernel kernel;
  Platform platform{bus};
  platform.send = send;
  sc_core::sc_start();
  return platform.one_way_us();
}

TEST_CASE("a platform that takes no time gives the timing of a testbed") {
  const Send send{.bytes = GENERATE(64U, 16 * KiB),
                  .mode = GENERATE(verbs::WaitMode::poll, verbs::WaitMode::interrupt)};
  CHECK(on_bus({}, send) == Approx(in_testbed(send)).margin(0.005));
}

TEST_CASE("the user's time resolution only rounds") {
  const double expected = in_testbed();
  const sim::Kernel kernel;
  sc_core::sc_set_time_resolution(1, GENERATE(sc_core::SC_FS, SC_NS));
  const Platform platform;
  sc_core::sc_start();
  CHECK(platform.one_way_us() == Approx(expected).margin(0.01));
  CHECK(platform.b.card.statistics().longest_lag == sc_core::SC_ZERO_TIME);
}

TEST_CASE("the user's clocks and steps change no timing") {
  const double expected = on_bus({});
  const sim::Kernel kernel;
  const sc_core::sc_clock clock{"clock", sc_time{70, sc_core::SC_US}};
  const Platform platform;
  sc_core::sc_start(200, SC_MS);
  for (int step = 0; step < 1000; ++step) sc_core::sc_start(37, SC_NS);
  CHECK(platform.one_way_us() == expected);
  CHECK(platform.fabric.metrics().at("packets") >= 9);
  CHECK(platform.fabric.metrics().at("simulated_us") == Approx(200'037));
}

TEST_CASE("a program sees the kernel's time, even one that is started late") {
  const sim::Kernel kernel;
  Platform platform{{.wait_ns = 3000}};
  sc_core::sc_start(300, SC_MS);
  Time began = never;
  sc_time woke;
  platform.a.cpu.spawn("a latecomer", [&] {
    began = sim::now();
    sim::sleep_until(301ms);
    woke = sc_core::sc_time_stamp();
  });
  sc_core::sc_start();
  CHECK(began == 300ms + Time{1});
  CHECK(woke == sc_time{301, SC_MS});
}

TEST_CASE("a slow memory delays a transfer, whether it waits or annotates") {
  const double by_waiting = on_bus({.wait_ns = 5000});
  // The sender reads eight packets, and the receiver writes them.
  CHECK(by_waiting > 8 * 5);
  // An annotated access takes effect before its delay, and not after it.
  CHECK(on_bus({.annotated_ns = 5000}) == Approx(by_waiting).margin(5));
}

TEST_CASE("more writes than a card may post arrive whole in a slow memory") {
  const sim::Kernel kernel;
  Platform platform;
  platform.send.bytes = 512 * KiB;
  platform.b.options.wait_ns = 2000;
  sc_core::sc_start();
  CHECK(platform.one_way_us() > 256 * 2);
  CHECK(platform.b.card.statistics().longest_lag > sc_time{64 * 2000, SC_NS});
}

TEST_CASE("a bus that register reads share with DMA does not deadlock") {
  CHECK(on_bus({.wait_ns = GENERATE(0, 20, 900, 5000), .shared = true}) >= Approx(on_bus({})));
}

TEST_CASE("a setup's faults strike in a platform") {
  const sim::Kernel kernel;
  const Platform platform{{}, pair_of("connectx3").set("faults", "[{drop: {from: a, nth: 2}}]")};
  sc_core::sc_start();
  CHECK(platform.one_way_us() > in_testbed());
  CHECK(platform.fabric.metrics().at("retransmits") > 0);
}

TEST_CASE("a fabric captures its packets") {
  const std::filesystem::path file =
      std::filesystem::temp_directory_path() / ("hcasim-embed-" + std::to_string(getpid()));
  const sim::Kernel kernel;
  Platform platform;
  platform.fabric.start_capture(file);
  sc_core::sc_start();
  platform.fabric.end_capture();
  CHECK(std::filesystem::file_size(file) > platform.send.bytes);
  std::filesystem::remove(file);
}

TEST_CASE("a processor's memory refuses an access that leaves it") {
  const sim::Kernel kernel;
  Platform platform;
  sc_core::sc_start(sc_core::SC_ZERO_TIME);
  const auto read_at = [&](std::uint64_t address) {
    std::array<std::uint8_t, 8> data{};
    tlm::tlm_generic_payload payload;
    payload.set_read();
    payload.set_address(address);
    payload.set_data_ptr(data.data());
    payload.set_data_length(data.size());
    sc_time delay;
    platform.a.to_memory->b_transport(payload, delay);
    return payload.get_response_status();
  };
  CHECK(read_at(Processor::memory_base) == tlm::TLM_OK_RESPONSE);
  CHECK(read_at(Processor::memory_base - 4) == tlm::TLM_ADDRESS_ERROR_RESPONSE);
  CHECK(read_at(Processor::memory_base + Processor::memory_size - 4) ==
        tlm::TLM_ADDRESS_ERROR_RESPONSE);
  sc_core::sc_start();
}

TEST_CASE("a platform's mistakes are named") {
  using Catch::Contains;
  const sim::Kernel kernel;
  SECTION("a card without a command register") {
    CHECK_THROWS_WITH((Fabric{"fabric", pair_of("tavor")}), Contains("only the connectx3"));
  }
  SECTION("a node with no card, with two, or that is not there") {
    Fabric fabric{"fabric", pair_of("connectx3")};
    const Board board{"a", fabric, {}};
    CHECK_THROWS_WITH((Card{"again", fabric, "a"}), Contains("two Cards"));
    CHECK_THROWS_WITH((Card{"other", fabric, "c"}), Contains("no node 'c'"));
    CHECK_THROWS_WITH(sc_core::sc_start(), Contains("node 'b' has no Card"));
  }
}

// Once an SC_THREAD has run, AddressSanitizer has lost the main stack's bounds, and takes the
// kernel's throw for an overflow.
TEST_CASE("what a program throws comes out of sc_start", "[no-sanitizers]") {
  const sim::Kernel kernel;
  Platform platform;
  platform.a.cpu.spawn("a failure", [] { throw std::runtime_error{"bad data"}; });
  CHECK_THROWS_WITH(sc_core::sc_start(), Catch::Contains("bad data"));
}

}  // namespace
}  // namespace hcasim::embed
