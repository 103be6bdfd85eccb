#include "scenarios/engine/traffic/responder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>

#include "driver_shim/verbs/device.h"
#include "scenarios/engine/system.h"

namespace hcasim::scenarios::traffic {
namespace {

// Regions have memory of their own until they fill this much.
constexpr std::uint64_t unshared_bytes = 256 * KiB;

verbs::Access rights_for(TrafficOperation operation) {
  using verbs::Access;
  if (operation == TrafficOperation::read) return Access::remote_read;
  if (operation == TrafficOperation::write) return Access::local_write | Access::remote_write;
  return Access::local_write | Access::remote_atomic;
}

}  // namespace

Responder::Responder(System& system, NodeIndex node, const TrafficSettings& settings)
    : index_{node},
      node_{system.node(node)},
      settings_{settings},
      context_{node_.device().open_context()},
      idle_cq_{context_.create_cq(1)},
      sources_{source_count(settings)},
      stride_{stride_for(settings.size)},
      slots_per_buffer_{(settings.region_size - std::max(settings.size, 1U)) / stride_ + 1},
      buffer_pitch_{round_up<std::uint64_t>(settings.region_size, host::page_size)},
      buffers_{std::clamp<std::uint64_t>(unshared_bytes / buffer_pitch_, 1, settings.regions)} {
  if (settings.operation != TrafficOperation::send) register_regions();
}

void Responder::register_regions() {
  memory_ = context_.memory().allocate(buffers_ * buffer_pitch_);
  used_.resize(buffers_ * slots_per_buffer_);
  keys_.reserve(settings_.regions);
  for (std::uint32_t region = 0; region < settings_.regions; ++region) {
    const host::VirtualAddress address = memory_ + region % buffers_ * buffer_pitch_;
    keys_.push_back(
        context_.register_region(address, settings_.region_size, rights_for(settings_.operation))
            .key);
  }
}

std::uint64_t Responder::offset_of(Slot slot) const {
  return raw(slot) / slots_per_buffer_ * buffer_pitch_ + raw(slot) % slots_per_buffer_ * stride_;
}

// Data to be read is stored on first use, so that a large region costs only what is read of it.
Responder::Place Responder::draw_place(sim::Random& random) {
  const std::uint64_t region = random.below(keys_.size());
  const auto slot =
      static_cast<Slot>(region % buffers_ * slots_per_buffer_ + random.below(slots_per_buffer_));
  const host::VirtualAddress address = memory_ + offset_of(slot);
  if (!used_[raw(slot)] && settings_.operation == TrafficOperation::read) {
    store(context_.memory(), address, content_of(slot));
  }
  used_[raw(slot)] = true;
  return {{raw(address), keys_[region]}, slot};
}

Content Responder::content_of(Slot slot) const {
  return settings_.operation == TrafficOperation::read
             ? stored_content(settings_, index_, offset_of(slot))
             : source_content(settings_, {}, source_for(slot));
}

void Responder::count_atomic(Slot slot, std::uint64_t returned) {
  Tally& tally = atomics_[slot];
  ++tally.count;
  tally.sum_returned += returned;
}

void Responder::verify() const {
  for (std::uint32_t slot = 0; slot < used_.size(); ++slot) {
    if (!used_[slot]) continue;
    if (settings_.operation == TrafficOperation::write) verify_write(Slot{slot});
    if (settings_.operation == TrafficOperation::atomic) verify_atomics(Slot{slot});
  }
}

void Responder::verify_write(Slot slot) const {
  const auto wrong =
      first_wrong_byte(context_.memory(), memory_ + offset_of(slot), content_of(slot));
  if (!wrong) return;
  throw Failure{fmt::format("the data that was written to {} is wrong from byte {} of a message",
                            node_.name(), *wrong)};
}

// Each adds 1, so n of them leave n, and return the numbers below n in some order.
void Responder::verify_atomics(Slot slot) const {
  std::array<std::uint8_t, sizeof(std::uint64_t)> word{};
  context_.memory().read(memory_ + offset_of(slot), word);
  const std::uint64_t left = boost::endian::load_little_u64(word.data());
  const Tally& tally = atomics_.at(slot);
  if (left == tally.count && tally.sum_returned == left * (left - 1) / 2) return;
  throw Failure{fmt::format("{} atomics on one word of {} left {}, and returned a sum of {}",
                            tally.count, node_.name(), left, tally.sum_returned)};
}

}  // namespace hcasim::scenarios::traffic
