#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "sim/bytes.h"
#include "sim/names.h"
#include "sim/span.h"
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

// What software does for an I/O.
enum class Chore : std::uint8_t {
  prepare_command,
  post_command,
  map_fmr,
  unmap_fmrs,
  take_interrupt,
  handle_completion,
  post_read,
  access_store,
  post_response,
};

struct Wait {};
using Deed = std::variant<Wait, Chore, sim::Step>;

// Something that was done for the I/O. Stretches may overlap.
struct Stretch {
  Time begin;
  Time end;
  Part part;
  Deed deed;
  std::uint16_t lid = 0;  // of a step: see sim::Span
  // The send queue, if the request had been waiting in one when the stretch began.
  const StallHistory* queue = nullptr;
};

// From an I/O's submission to its completion, with no gap and no overlap.
using Path = std::vector<Stretch>;

// Walks back from an I/O's completion to its submission. At each point it takes the stretch that
// has just ended, or else the earlier part of one that is under way. Where there is neither, the
// I/O was waiting behind other work.
class CriticalPath {
 public:
  explicit CriticalPath(Time clock_period) : clock_period_{clock_period} {}

  // The parts sum to `completed - submitted`. Reorders `stretches`. Fills `path`, if given.
  Parts divide(std::span<Stretch> stretches, Time submitted, Time completed, Path* path = nullptr);

 private:
  const Stretch* predecessor(Time point, const Stretch* later);
  void charge_gap(Time begin, Time end, const Stretch* earlier, const Stretch* later);
  void charge(const Stretch& stretch, Time begin, Time end);

  Time clock_period_;
  std::span<const Stretch> ended_;         // by the current point, latest last
  std::vector<const Stretch*> under_way_;  // predecessor() weeds it only when it needs it
  Parts parts_;
  Path* path_ = nullptr;
};

}  // namespace hcasim::scenarios::iser
