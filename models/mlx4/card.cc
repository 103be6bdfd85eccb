#include "models/mlx4/card.h"

#include <algorithm>

#include "fabric/port.h"
#include "models/host/pcie.h"
#include "models/mlx4/doorbells.h"
#include "models/mlx4/firmware/firmware.h"
#include "models/mlx4/formats.h"
#include "models/mlx4/icm.h"
#include "sim/simulation.h"

namespace hcasim::mlx4 {
namespace {

constexpr std::uint32_t word_bytes = ControlWord::size;

constexpr bool within(std::uint64_t offset, std::uint32_t start, std::uint32_t size) {
  return offset >= start && offset - start < size;
}

// BAR 0 answers only to whole words.
constexpr bool is_control_access(std::uint32_t bar, std::uint64_t offset, std::size_t size) {
  return bar == control_bar && offset < control_bar_bytes && offset % word_bytes == 0 &&
         size % word_bytes == 0;
}

}  // namespace

struct Card::Parts {
  Parts(sim::Simulation& simulation, const hca::Config& config, host::Pcie& pcie,
        fabric::Port& port)
      : formats{icm, config.memory_extensions},
        engine{simulation, config, pcie, port, formats},
        doorbells{engine},
        firmware{simulation, config, pcie, port, icm, engine} {}

  Icm icm;
  Formats formats;
  hca::Engine engine;
  Doorbells doorbells;
  Firmware firmware;
};

Card::Card(sim::Simulation& simulation, const hca::Config& config, host::Pcie& pcie,
           fabric::Port& port)
    : simulation_{simulation}, parts_{std::make_unique<Parts>(simulation, config, pcie, port)} {
  pcie.plug(*this);
}

Card::~Card() = default;

hca::Engine& Card::engine() { return parts_->engine; }
const hca::Engine& Card::engine() const { return parts_->engine; }

void Card::on_write(const host::MmioWrite& write) {
  if (write.bar == uar_bar) {
    parts_->doorbells.on_write(write);
  } else if (is_control_access(write.bar, write.offset, write.size)) {
    for (std::uint32_t done = 0; done < write.size; done += word_bytes) {
      write_control(write.offset + done, write.data().subspan(done, word_bytes));
    }
  }
}

void Card::on_read(std::uint32_t bar, std::uint64_t offset, Bytes into) {
  std::ranges::fill(into, 0);
  if (!is_control_access(bar, offset, into.size())) return;
  for (std::size_t done = 0; done < into.size(); done += word_bytes) {
    read_control(offset + done, into.subspan(done, word_bytes));
  }
}

void Card::write_control(std::uint64_t offset, ConstBytes word) {
  const std::uint32_t value = ControlWord::from(word).get<ControlWord::value>();
  if (within(offset, hcr_offset, Hcr::size)) {
    parts_->firmware.write_hcr(static_cast<std::uint32_t>(offset - hcr_offset), word);
  } else if (offset == ownership_offset) {
    owned_ = value != 0;
  } else if (offset == reset_offset && value == 1) {
    parts_->doorbells.reset();
    parts_->firmware.reset();
  }
}

void Card::read_control(std::uint64_t offset, Bytes word) {
  const auto copy_from = [&](ConstBytes bytes, std::uint32_t start) {
    std::ranges::copy(bytes.subspan(offset - start, word_bytes), word.begin());
  };
  if (within(offset, hcr_offset, Hcr::size)) {
    copy_from(parts_->firmware.hcr().bytes, hcr_offset);
  } else if (within(offset, clock_offset, ClockRegister::size)) {
    ClockRegister clock;
    clock.set<ClockRegister::cycles>(engine().clock().cycle_at(simulation_.now()));
    copy_from(clock.bytes, clock_offset);
  } else if (offset == error_buffer_offset && engine().has_failed()) {
    ControlWord error;
    error.set<ControlWord::value>(raw(CommandStatus::internal_error) << 24);
    error.store(word);
  } else if (offset == ownership_offset) {
    ControlWord ownership;
    ownership.set<ControlWord::value>(owned_ ? 1 : 0);
    ownership.store(word);
    owned_ = true;
  }
}

}  // namespace hcasim::mlx4
