#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/bytes.h"
#include "sim/names.h"
#include "sim/time.h"

// Divides one I/O's latency among the things that it waited for.
namespace hcasim::scenarios::iser {

enum class Part : std::uint8_t {
  host_cpu,
  pcie,
  registration,
  invalidation,
  ordering_stall,
  queueing,
  card,
  wire,
  target,
};
sim::Names<Part> names(Part);

class Parts {
 public:
  Time& operator[](Part part) { return times_[raw(part)]; }
  Time operator[](Part part) const { return times_[raw(part)]; }

 private:
  std::array<Time, raw(Part::target) + 1> times_{};
};

// When one send queue was held by an ordering stall, whichever request was at its head.
class StallHistory {
 public:
  // Stalls come in order of time.
  void add(Time begin, Time end);
  void forget_before(Time time);

  Time stalled_between(Time begin, Time end) const;

 private:
  struct Stall {
    Time begin;
    Time end;
    Time earlier_total;
  };

  using Stalls = std::vector<Stall>;

  Stalls::const_iterator first_ending_after(Time time) const;
  Time total_until(Time time) const;

  Stalls stalls_;
  Time total_{};
};

// Something that was done for the I/O. Stretches may overlap.
struct Stretch {
  Time begin;
  Time end;
  Part part;
  // The send queue, if the request had been waiting in one when the stretch began.
  const StallHistory* queue = nullptr;
};

// Walks back from an I/O's completion to its submission. At each point it takes the stretch that
// has just ended, or else the earlier part of one that is under way. Where there is neither, the
// I/O was waiting behind other work.
class CriticalPath {
 public:
  explicit CriticalPath(Time clock_period) : clock_period_{clock_period} {}

  // The parts sum to `completed - submitted`. Reorders `stretches`.
  Parts divide(std::span<Stretch> stretches, Time submitted, Time completed);

 private:
  const Stretch* predecessor(Time point, const Stretch* later);
  void charge_gap(Parts& parts, Time begin, Time end, const Stretch* earlier,
                  const Stretch* later) const;

  Time clock_period_;
  std::span<const Stretch> ended_;         // by the current point, latest last
  std::vector<const Stretch*> under_way_;  // predecessor() weeds it only when it needs it
};

}  // namespace hcasim::scenarios::iser
