#include "scenarios/engine/iser/key_exposure.h"

namespace hcasim::scenarios::iser {

KeyExposure::KeyExposure(sim::Probe<hca::KeyChanged>& changes) {
  changes.attach([this](const hca::KeyChanged& event) { on_change(event); });
}

void KeyExposure::on_io_completed(hca::Key key, Time now) {
  Entry& entry = entry_of(key);
  if (!entry.valid) return;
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
  Entry& entry = entry_of(event.entry.key);
  ended_ps_ += entry.exposed_ps(event.time);
  entry = {.valid = event.entry.state == hca::KeyState::valid};
}

}  // namespace hcasim::scenarios::iser
