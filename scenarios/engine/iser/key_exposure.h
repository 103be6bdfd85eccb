#pragma once

#include <cstdint>
#include <unordered_map>

#include "models/hca/events.h"

namespace hcasim::scenarios::iser {

// Adds up how long keys outlive their I/Os. It takes the card's word for when a key dies.
class KeyExposure {
 public:
  // It must last as long as `changes` emits.
  explicit KeyExposure(sim::Probe<hca::KeyChanged>& changes);
  KeyExposure(const KeyExposure&) = delete;
  KeyExposure& operator=(const KeyExposure&) = delete;

  void on_io_completed(hca::Key key, Time now);
  // A key that is still valid counts until `end`.
  double total_us(Time end) const;

 private:
  // A valid key. Only the global key outlives more than one I/O at a time.
  struct Entry {
    long double exposed_ps(Time end) const;

    std::uint64_t outlived_ios = 0;
    long double completion_times_ps = 0;  // their sum
  };

  using Entries = std::unordered_map<hca::Key, Entry>;

  // One entry of the card's table, which keys hold in turn.
  struct Slot {
    hca::Key last_key{};
    Entries::node_type spare;  // an ended key's, so that the next allocates nothing
  };

  void on_change(const hca::KeyChanged& event);
  void begin_life(Slot& slot);

  Entries entries_;
  std::unordered_map<std::uint32_t, Slot> slots_;  // by index
  long double ended_ps_ = 0;
};

}  // namespace hcasim::scenarios::iser
