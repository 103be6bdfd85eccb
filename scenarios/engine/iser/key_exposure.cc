#include "scenarios/engine/iser/key_exposure.h"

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
  hca::Key& last = last_keys_.try_emplace(event.index, event.entry.key).first->second;
  if (const auto ended = entries_.extract(last)) ended_ps_ += ended.mapped().exposed_ps(event.time);
  last = event.entry.key;
  if (event.entry.state == hca::KeyState::valid) entries_.emplace(last, Entry{});
}

}  // namespace hcasim::scenarios::iser
