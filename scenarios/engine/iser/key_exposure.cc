#include "scenarios/engine/iser/key_exposure.h"

#include <utility>

namespace hcasim::scenarios::iser {

KeyExposure::KeyExposure(sim::Probe<hca::KeyChanged>& changes) {
  changes.attach([this](const hca::KeyChanged& event) { on_change(event); });
}

void KeyExposure::on_io_completed(hca::Key key, Time now) {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return;
  Entry& entry = found->second;
  ++entry.outlived_ios;
  entry.completion_times_ps += static_cast<long double>(now.count());
}

double KeyExposure::total_us(Time end) const {
  long double total_ps = ended_ps_;  // a sum of whole numbers, so its order does not matter
  for (const auto& [key, entry] : entries_) total_ps += entry.exposed_ps(end);
  return static_cast<double>(total_ps / 1e6L);
}

long double KeyExposure::Entry::exposed_ps(Time end) const {
  return static_cast<long double>(outlived_ios) * static_cast<long double>(end.count()) -
         completion_times_ps;
}

void KeyExposure::on_change(const hca::KeyChanged& event) {
  Slot& slot = slots_.try_emplace(event.index, Slot{event.entry.key, {}}).first->second;
  if (Entries::node_type ended = entries_.extract(slot.last_key)) {
    ended_ps_ += ended.mapped().exposed_ps(event.time);
    slot.spare = std::move(ended);
  }
  slot.last_key = event.entry.key;
  if (event.entry.state == hca::KeyState::valid) begin_life(slot);
}

void KeyExposure::begin_life(Slot& slot) {
  if (slot.spare.empty()) {
    entries_.try_emplace(slot.last_key);
    return;
  }
  slot.spare.key() = slot.last_key;
  slot.spare.mapped() = {};
  entries_.insert(std::move(slot.spare));
}

}  // namespace hcasim::scenarios::iser
