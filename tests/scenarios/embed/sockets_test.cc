// One card under a driver of the test's own, which knows only registers and RAM.

#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <algorithm>
#include <array>
#include <catch2/catch.hpp>
#include <functional>
#include <vector>

#include "models/mlx4/layouts/hcr.h"
#include "models/mlx4/layouts/mailboxes.h"
#include "models/mlx4/layouts/registers.h"
#include "scenarios/embed/tlm/card.h"
#include "scenarios/embed/tlm/interrupt_line.h"
#include "sim/kernel.h"

namespace hcasim::embed {
namespace {

using sc_core::SC_NS;
using sc_core::sc_time;
using sc_core::sc_time_stamp;
using Word = std::array<std::uint8_t, 4>;

// Catch2's macros stay outside the script, which only takes notes.
struct Rig : sc_core::sc_module {
  static constexpr std::uint64_t mailbox = 0x1000;

  explicit Rig(const sc_core::sc_module_name& name = "rig") : sc_module{name} {
    cpu.bind(card.registers);
    card.dma.bind(memory);
    card.interrupt.bind(irq);
    memory.register_b_transport(this, &Rig::on_dma);
    cpu.register_nb_transport_bw(this, &Rig::on_response);
    SC_HAS_PROCESS(Rig);
    SC_THREAD(play);
  }

  void run(std::function<void()> steps) {
    script = std::move(steps);
    sc_core::sc_start();
  }
  void play() { script(); }

  void on_dma(tlm::tlm_generic_payload& request, sc_time& /*delay*/) {
    if (request.get_address() + request.get_data_length() > ram.size()) {
      return request.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
    wait(memory_time);
    last_dma = sc_time_stamp();
    std::copy_n(request.get_data_ptr(), request.get_data_length(), &ram[request.get_address()]);
    request.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  tlm::tlm_sync_enum on_response(tlm::tlm_generic_payload& /*request*/, tlm::tlm_phase& phase,
                                 sc_time& /*delay*/) {
    if (phase != tlm::BEGIN_RESP) return tlm::TLM_ACCEPTED;
    responded = sc_time_stamp();
    return tlm::TLM_COMPLETED;
  }

  void prepare(tlm::tlm_command command, std::uint64_t address, Bytes data) {
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(data.data());
    payload.set_data_length(static_cast<unsigned>(data.size()));
    payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  }

  tlm::tlm_response_status access(tlm::tlm_command command, std::uint64_t address, Bytes data) {
    prepare(command, address, data);
    cpu->b_transport(payload, offset);
    return payload.get_response_status();
  }

  unsigned debug(tlm::tlm_command command, std::uint64_t address, Bytes data) {
    prepare(command, address, data);
    return cpu->transport_dbg(payload);
  }

  void query_firmware(std::uint64_t into) {
    mlx4::Hcr hcr;
    hcr.set<mlx4::Hcr::out_param>(into);
    hcr.set<mlx4::Hcr::go>(true);
    hcr.set<mlx4::Hcr::toggle>(true);
    hcr.set<mlx4::Hcr::opcode>(mlx4::CommandOpcode::query_fw);
    access(tlm::TLM_WRITE_COMMAND, mlx4::hcr_offset, hcr.bytes);
  }

  Fabric fabric{"fabric",
                Setup{}.add_node("only", "connectx3").set("nodes.only.pcie_latency", "1us")};
  Card card{"card", fabric, "only"};
  tlm_utils::simple_initiator_socket<Rig> cpu{"cpu"};
  tlm_utils::simple_target_socket<Rig> memory{"memory"};
  sc_core::sc_signal<bool> irq{"irq"};
  std::vector<std::uint8_t> ram = std::vector<std::uint8_t>(8 * KiB);
  tlm::tlm_generic_payload payload;
  sc_time offset;  // the initiator's local time
  sc_time memory_time;
  sc_time last_dma;
  sc_time responded;
  std::function<void()> script;
};

TEST_CASE("a command written to the registers is answered by DMA, after its annotated delay") {
  const auto answered_at = [](const sc_time& delay, Rig& rig) {
    rig.offset = delay;
    sc_time returned = sc_core::sc_max_time();
    rig.run([&] {
      rig.query_firmware(Rig::mailbox);
      returned = sc_time_stamp();
    });
    CHECK(returned == sc_core::SC_ZERO_TIME);
    CHECK(rig.offset == delay);
    const auto firmware = mlx4::QueryFw::from(ConstBytes{rig.ram}.subspan(Rig::mailbox));
    CHECK(firmware.get<mlx4::QueryFw::clear_interrupt_offset>() == Card::clear_interrupt);
    return rig.last_dma.to_seconds() * 1e6;
  };
  std::vector<double> times_us;
  for (const double delay_ns : {0, 50'000}) {
    const sim::Kernel kernel;
    Rig rig;
    times_us.push_back(answered_at(sc_time{delay_ns, SC_NS}, rig));
  }
  CHECK(times_us[0] > 2);  // the link, each way
  CHECK(times_us[1] == Approx(times_us[0] + 50).margin(0.01));
}

TEST_CASE("a command is busy until its output is in a slow memory") {
  const sim::Kernel kernel;
  Rig rig;
  rig.memory_time = sc_time{1, sc_core::SC_MS};
  sc_time seen_done;
  rig.run([&] {
    rig.query_firmware(Rig::mailbox);
    mlx4::Hcr hcr;
    do {
      rig.access(tlm::TLM_READ_COMMAND, mlx4::hcr_offset, hcr.bytes);
    } while (hcr.get<mlx4::Hcr::go>());
    seen_done = sc_time_stamp();
  });
  CHECK(rig.last_dma > rig.memory_time);
  CHECK(seen_done >= rig.last_dma);
  CHECK(seen_done < rig.last_dma + sc_time{2100, SC_NS});
}

TEST_CASE("a register read takes its annotated delay and the link's round trip") {
  const sim::Kernel kernel;
  Rig rig;
  rig.offset = sc_time{500, SC_NS};
  Word first{9};
  Word second{};
  sc_time returned;
  rig.run([&] {
    rig.access(tlm::TLM_READ_COMMAND, mlx4::ownership_offset, first);
    returned = sc_time_stamp();
    rig.access(tlm::TLM_READ_COMMAND, mlx4::ownership_offset, second);
  });
  CHECK(first == Word{0, 0, 0, 0});
  CHECK(second == Word{0, 0, 0, 1});
  CHECK(rig.offset == sc_core::SC_ZERO_TIME);
  CHECK(returned > sc_time{2500, SC_NS});
  CHECK(returned < sc_time{2520, SC_NS});
}

// SystemC never frees the thread that its socket spawns for this, which LeakSanitizer reports.
TEST_CASE("a non-blocking read gets its response", "[no-sanitizers]") {
  const sim::Kernel kernel;
  Rig rig;
  Word word{9};
  rig.run([&] {
    rig.prepare(tlm::TLM_READ_COMMAND, mlx4::ownership_offset, word);
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    rig.cpu->nb_transport_fw(rig.payload, phase, rig.offset);
  });
  CHECK(rig.responded > sc_time{2000, SC_NS});
  CHECK(rig.payload.is_response_ok());
  CHECK(word == Word{});
}

TEST_CASE("a bad register access gets its response status") {
  const sim::Kernel kernel;
  Rig rig;
  std::array<std::uint8_t, 1024> data{};
  const auto write = [&](std::uint64_t address, std::size_t length) {
    return rig.access(tlm::TLM_WRITE_COMMAND, address, Bytes{data}.first(length));
  };
  rig.run([] {});  // Writes never wait, so they need no process.

  CHECK(write(0, 4) == tlm::TLM_OK_RESPONSE);
  CHECK(write(Card::registers_size - 512, 512) == tlm::TLM_OK_RESPONSE);
  CHECK(rig.access(tlm::TLM_IGNORE_COMMAND, 0, Bytes{data}.first(4)) == tlm::TLM_OK_RESPONSE);
  for (const std::uint64_t address :
       {std::uint64_t{2}, Card::bar0_size - 4, Card::bar0_size, Card::registers_size, ~0UL - 3}) {
    CHECK(write(address, 8) == tlm::TLM_ADDRESS_ERROR_RESPONSE);
  }
  for (const std::size_t length : {0, 1, 6, 516}) {
    CHECK(write(0, length) == tlm::TLM_BURST_ERROR_RESPONSE);
  }
  rig.payload.set_streaming_width(4);
  CHECK(write(0, 8) == tlm::TLM_BURST_ERROR_RESPONSE);

  Word enables{0xff, 0xff, 0xff, 0xff};
  rig.payload.set_byte_enable_ptr(enables.data());
  rig.payload.set_byte_enable_length(4);
  CHECK(write(0, 4) == tlm::TLM_OK_RESPONSE);
  enables[2] = 0;
  CHECK(write(0, 4) == tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);

  tlm::tlm_dmi dmi;
  CHECK_FALSE(rig.cpu->get_direct_mem_ptr(rig.payload, dmi));
}

TEST_CASE("a debugger reads the present state, and changes nothing") {
  const sim::Kernel kernel;
  Rig rig;
  rig.run([] {});
  const auto cycles = [&] {
    mlx4::ClockRegister clock;
    CHECK(rig.debug(tlm::TLM_READ_COMMAND, mlx4::clock_offset, clock.bytes) == 8);
    return clock.get<mlx4::ClockRegister::cycles>();
  };
  sc_core::sc_start(1, sc_core::SC_MS);
  const std::uint64_t earlier = cycles();
  sc_core::sc_start(1, sc_core::SC_MS);
  CHECK(earlier > 100'000);
  CHECK(cycles() / 2 == earlier);

  Word word{};
  for (int look = 0; look < 2; ++look) {
    CHECK(rig.debug(tlm::TLM_READ_COMMAND, mlx4::ownership_offset, word) == 4);
    CHECK(word == Word{});
  }
  CHECK(rig.debug(tlm::TLM_READ_COMMAND, Card::bar0_size - 1, word) == 1);
  CHECK(rig.debug(tlm::TLM_READ_COMMAND, Card::bar0_size, word) == 0);
  CHECK(rig.debug(tlm::TLM_WRITE_COMMAND, 0, word) == 0);
}

TEST_CASE("DMA that the platform refuses is reported and counted") {
  const sim::Kernel kernel;
  Rig rig;
  CHECK_THROWS_WITH(rig.run([&] { rig.query_firmware(0x10'0000); }),
                    Catch::Contains("rig.card: a write of") &&
                        Catch::Contains("0x100000 got TLM_ADDRESS_ERROR_RESPONSE"));
  CHECK(rig.card.statistics().dma_errors == 1);
}

TEST_CASE("an interrupt at the instant of a clear makes a new edge") {
  const sim::Kernel kernel;
  InterruptLine line{"line"};
  sc_core::sc_signal<bool> irq{"irq"};
  line.level.bind(irq);
  const auto level_after_delta = [&] {
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
    return irq.read();
  };
  line.raise();
  sc_core::sc_start(1, SC_NS);
  CHECK(irq.read());

  line.clear();
  line.raise();
  std::vector<bool> levels;
  while (sc_core::sc_pending_activity()) levels.push_back(level_after_delta());
  CHECK(std::ranges::count(levels, false) == 1);
  CHECK(levels.back());
}

}  // namespace
}  // namespace hcasim::embed
