#include "tests/driver_shim/mthca/rig.h"

#include "tests/support/printing.h"

namespace hcasim::mthca::test {
namespace {

const presets::Preset& preset_of(Chip chip) {
  return chip == Chip::tavor ? presets::tavor() : presets::arbel();
}

}  // namespace

Rig::Rig(Chip chip, ReceiveLinking linking)
    : config_{preset_of(chip).config()},
      network_{bench_.simulation, hcasim::test::fabric_for(preset_of(chip)), 2, 1},
      host_{bench_.simulation, config_.pcie, config_.cpu},
      card_{bench_.simulation, config_.card, host_.pcie(), network_.port(0), chip} {
  host_.pcie().plug(*this);
  run([&] { context_ = &device_.emplace(host_, card_, linking).open_context(); });
}

provider::Cq& Rig::make_cq(std::uint32_t capacity) const {
  return dynamic_cast<provider::Cq&>(context_->create_cq(capacity));
}

provider::Qp& Rig::make_qp(verbs::Cq& cq, verbs::QpConfig config) const {
  config.send_cq = &cq;
  return dynamic_cast<provider::Qp&>(context_->create_qp(config));
}

provider::Srq& Rig::make_srq(std::uint32_t capacity) const {
  return dynamic_cast<provider::Srq&>(context_->create_srq({.capacity = capacity}));
}

Loop Rig::make_loop(const verbs::QpConfig& config) const {
  provider::Cq& send_cq = make_cq();
  provider::Cq& receive_cq = make_cq();
  const Loop loop{send_cq, make_qp(send_cq, config), receive_cq, make_qp(receive_cq, config)};
  const verbs::ConnectionSettings settings{.max_rd_atomic = 4, .max_dest_rd_atomic = 4};
  verbs::connect(loop.sender, loop.receiver, settings, settings);
  return loop;
}

Words Rig::read(host::VirtualAddress address, std::size_t length) const {
  std::vector<std::uint8_t> bytes(length);
  context_->memory().read(address, bytes);
  return words_of(bytes);
}

std::vector<Words> Rig::doorbells() {
  settle();
  return std::exchange(doorbells_, {});
}

void Rig::on_write(const host::MmioWrite& write) {
  if (write.bar == 2 && write.size == 8) {
    const Words words = words_of(write.data());
    doorbells_.push_back({static_cast<std::uint32_t>(write.offset % 4096), words[0], words[1]});
  }
  card_.on_write(write);
}

void Rig::on_read(std::uint32_t bar, std::uint64_t offset, Bytes into) {
  card_.on_read(bar, offset, into);
}

void settle() { sim::sleep_for(std::chrono::milliseconds{5}); }

std::vector<std::uint64_t> drain(verbs::Cq& cq, hca::Status status) {
  settle();
  std::vector<std::uint64_t> ids;
  while (const auto completion = cq.poll()) {
    CHECK(completion->status == status);
    ids.push_back(completion->id);
  }
  return ids;
}

}  // namespace hcasim::mthca::test
