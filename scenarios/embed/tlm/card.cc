#include "scenarios/embed/tlm/card.h"

#include "models/external/card.h"
#include "scenarios/embed/tlm/dma_port.h"
#include "scenarios/embed/tlm/fabric_parts.h"
#include "scenarios/embed/tlm/register_port.h"

namespace hcasim::embed {

struct Card::Parts {
  Parts(Fabric::Parts& shared, std::size_t index)
      : node{shared.scenario.nodes[index]},
        port{shared.network.port(index)},
        dma{"dma_port", shared.simulation, line},
        card{shared.simulation, node.config, port, dma},
        registers{"register_port", card, shared.pacer, dma, line, node.config.pcie.latency} {
    shared.counters.watch(card.engine().probes());
    card.engine().arm_faults(node.card_faults);
  }

  const scenarios::NodeSpec& node;
  fabric::Port& port;
  InterruptLine line{"interrupt_line"};
  DmaPort dma;
  external::Card card;
  RegisterPort registers;
};

Card::Card(const sc_core::sc_module_name& name, Fabric& fabric, std::string_view node)
    : sc_module{name}, parts_{std::make_unique<Parts>(*fabric.parts_, fabric.parts_->claim(node))} {
  registers.bind(parts_->registers.socket);
  parts_->dma.socket.bind(dma);
  parts_->line.level.bind(interrupt);
}

Card::~Card() = default;

std::uint16_t Card::lid() const { return raw(parts_->port.lid()); }

const CardStatistics& Card::statistics() const { return parts_->dma.statistics(); }

}  // namespace hcasim::embed
