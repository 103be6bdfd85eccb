#include "models/mthca/card.h"

#include <algorithm>

#include "models/host/pcie.h"

namespace hcasim::mthca {

Card::Card(sim::Simulation& simulation, const hca::Config& config, host::Pcie& pcie,
           fabric::Port& port, Chip chip)
    : chip_{chip},
      port_{port},
      formats_{chip, tables_, own_memory_},
      engine_{simulation, config, pcie, port, formats_},
      doorbells_{chip, engine_},
      command_time_{engine_.clock().duration(config.command)} {
  if (chip == Chip::tavor) tables_.base = own_memory_.allocate(table_map::bytes);
  pcie.plug(*this);
}

void Card::on_write(const host::MmioWrite& write) {
  if (write.bar == uar_bar) return doorbells_.on_write(write);
  if (const auto address = in_own_memory(write.bar, write.offset, write.size)) {
    own_memory_.write(*address, write.data());
  }
}

// The command register reads as idle, like everything else outside Tavor's memory.
void Card::on_read(std::uint32_t bar, std::uint64_t offset, Bytes into) {
  std::ranges::fill(into, 0);
  if (const auto address = in_own_memory(bar, offset, into.size()))
    own_memory_.read(*address, into);
}

std::optional<host::BusAddress> Card::in_own_memory(std::uint32_t bar, std::uint64_t offset,
                                                    std::size_t size) const {
  if (chip_ != Chip::tavor || bar != table_bar || offset > table_map::bytes - size) {
    return std::nullopt;
  }
  return tables_.base.value() + offset;
}

}  // namespace hcasim::mthca
