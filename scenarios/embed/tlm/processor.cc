#include "scenarios/embed/tlm/processor.h"

#include <tlm_utils/simple_target_socket.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "driver_shim/mlx4/device.h"
#include "scenarios/embed/scenario_of.h"
#include "scenarios/embed/tlm/bus_master.h"
#include "scenarios/embed/tlm/fabric_parts.h"
#include "scenarios/embed/tlm/payloads.h"
#include "scenarios/embed/tlm/register_map.h"
#include "scenarios/engine/software.h"
#include "sim/detached.h"

namespace hcasim::embed {
namespace {

static_assert(Processor::memory_base == raw(host::SparseMemory::own_begin));
static_assert(Processor::memory_base + Processor::memory_size == raw(host::SparseMemory::own_end));

// The Card has the real link. The one that the driver sees takes only picoseconds.
host::PcieConfig instant_link(host::PcieConfig link) {
  link.pcix_mhz = 0;
  link.generation = 4;
  link.lanes = 4096;
  link.latency = Time{0};
  return link;
}

// How many of a payload's bytes lie in the processor's memory.
std::uint64_t bytes_in_memory(const tlm::tlm_generic_payload& payload) {
  const std::uint64_t offset = payload.get_address() - Processor::memory_base;
  if (offset >= Processor::memory_size) return 0;
  return std::min<std::uint64_t>(payload.get_data_length(), Processor::memory_size - offset);
}

}  // namespace

// It has a simulation of its own, which the platform never holds up, so software sees the kernel's
// time even while the cards lag.
class Processor::Core : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<Core> memory{"memory"};
  sc_core::sc_in<bool> interrupt{"interrupt"};

  Core(const sc_core::sc_module_name& name, const presets::NodeConfig& config, fabric::Lid lid,
       std::uint64_t card_base)
      : sc_module{name},
        host_{simulation_, instant_link(config.pcie), config.cpu},
        bus_{"bus", pacer_, card_base} {
    host_.pcie().plug(bus_);
    memory.register_b_transport(this, &Core::b_transport);
    memory.register_transport_dbg(this, &Core::transport_dbg);
    SC_HAS_PROCESS(Core);
    SC_METHOD(run_software);
    sensitive << pacer_.due();
    SC_METHOD(on_interrupt);
    sensitive << interrupt.pos();
    dont_initialize();
    software_.start("the driver", scenarios::Software::Lifetime::task, [this, lid] {
      device_ = std::make_unique<mlx4::Device>(host_, lid);
      booted_.notify();
    });
  }

  BusMaster& bus() { return bus_; }
  bool finished() const { return software_.tasks_finished(); }

  void spawn(std::string name, std::function<void()> body) {
    const bool has_started = sc_core::sc_start_of_simulation_invoked();
    if (has_started) pacer_.catch_up();
    software_.start(std::move(name), scenarios::Software::Lifetime::task,
                    [this, body = std::move(body)] {
                      booted_.wait_for("the driver to boot", [this] { return device_ != nullptr; });
                      body();
                    });
    if (has_started) pacer_.poke();
  }

  verbs::Context& open() {
    if (device_) return device_->open_context();
    throw std::logic_error{"call Processor::open() from a thread that spawn() has started"};
  }

 private:
  static constexpr std::uint32_t driver_vector = 0;

  void run_software() { pacer_.advance(); }

  void on_interrupt() {
    pacer_.catch_up();
    bus_.on_write({mlx4::control_bar, mlx4::clear_interrupt_offset, register_bytes});
    host_.pcie().interrupt(driver_vector);
    pacer_.poke();
  }

  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    const bool inside = bytes_in_memory(payload) == payload.get_data_length();
    payload.set_response_status(inside ? check_plain_burst(payload)
                                       : tlm::TLM_ADDRESS_ERROR_RESPONSE);
    if (payload.is_response_error()) return;
    synchronise(delay);
    transport_dbg(payload);
  }

  // Polling software sleeps until it hears of a write, which is also why DMI is denied.
  unsigned transport_dbg(tlm::tlm_generic_payload& payload) {
    const host::BusAddress address{payload.get_address()};
    const auto length = static_cast<std::uint32_t>(bytes_in_memory(payload));
    const Bytes data = data_of(payload).first(length);
    if (payload.is_read()) host_.memory().read(address, data);
    if (payload.is_write() && length > 0) {
      pacer_.catch_up();
      host_.memory().write(address, data);
      host_.pcie().written().emit({simulation_.now(), address, length, data});
      pacer_.poke();
    }
    return length;
  }

  sim::Simulation simulation_;
  Pacer pacer_{simulation_.scheduler};
  host::Host host_;
  BusMaster bus_;
  std::unique_ptr<mlx4::Device> device_;
  sim::Signal booted_;
  scenarios::Software software_{simulation_.scheduler};
};

Processor::Processor(const sc_core::sc_module_name& name, const Fabric& fabric,
                     std::string_view node, std::uint64_t card_base)
    : sc_module{name} {
  const scenarios::Scenario& scenario = fabric.parts_->scenario;
  const std::size_t index = index_of_node(scenario, node);
  core_ = sim::make_detached<Core>("core", scenario.nodes[index].config,
                                   hcasim::fabric::lid_of_node(index), card_base);
  core_->bus().socket.bind(registers);
  memory.bind(core_->memory);
  core_->interrupt.bind(interrupt);
}

Processor::~Processor() = default;

void Processor::spawn(std::string name, std::function<void()> body) {
  core_->spawn(std::move(name), std::move(body));
}

verbs::Context& Processor::open() { return core_->open(); }

bool Processor::finished() const { return core_->finished(); }

}  // namespace hcasim::embed
