#include "scenarios/embed/tlm/fabric.h"

#include <fmt/format.h>

#include <stdexcept>

#include "scenarios/embed/scenario_of.h"
#include "scenarios/embed/tlm/fabric_parts.h"
#include "sim/detached.h"

namespace hcasim::embed {

Fabric::Parts::Parts(const Setup& setup)
    : scenario{scenario_of(setup)},
      network{simulation, scenario.fabric, scenario.nodes.size(), scenario.seed},
      has_card(scenario.nodes.size()) {
  for (const scenarios::NodeSpec& node : scenario.nodes) {
    if (node.preset->family == presets::Family::mlx4) continue;
    throw std::invalid_argument{fmt::format(
        "the {} of node '{}' cannot go in a platform: only the connectx3 takes its commands "
        "through registers",
        node.preset->name, node.name)};
  }
  network.arm_faults(scenario.faults);
}

std::size_t Fabric::Parts::claim(std::string_view node) {
  const std::size_t index = index_of_node(scenario, node);
  if (has_card[index]) throw std::invalid_argument{fmt::format("node '{}' has two Cards", node)};
  has_card[index] = true;
  return index;
}

Fabric::Fabric(const sc_core::sc_module_name& name, const Setup& setup)
    : sc_module{name}, parts_{sim::make_detached<Parts>(setup)} {
  SC_HAS_PROCESS(Fabric);
  SC_THREAD(run_models);
}

Fabric::~Fabric() = default;

void Fabric::end_of_elaboration() {
  for (std::size_t index = 0; index < parts_->has_card.size(); ++index) {
    if (parts_->has_card[index]) continue;
    const std::string message =
        fmt::format("{}: node '{}' has no Card", name(), parts_->scenario.nodes[index].name);
    SC_REPORT_ERROR("hcasim/fabric", message.c_str());
  }
}

// A thread, since a card's DMA waits for the platform.
void Fabric::run_models() {
  while (true) {
    parts_->pacer.advance();
    wait(parts_->pacer.due());
  }
}

void Fabric::start_capture(const std::filesystem::path& pcap) {
  if (parts_->capture) throw std::logic_error{"a fabric makes only one capture"};
  parts_->capture = std::make_unique<fabric::PcapWriter>(pcap, parts_->network);
}

void Fabric::end_capture() {
  if (parts_->capture) parts_->capture->close();
}

std::map<std::string, double> Fabric::metrics() const {
  std::map<std::string, double> metrics;
  for (const auto& [name, value] : parts_->counters.metrics(kernel_now())) metrics[name] = value;
  return metrics;
}

}  // namespace hcasim::embed
