#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include "sim/stage.h"
#include "sim/time.h"

namespace hcasim::sim {

// Runs every stage from one SC_METHOD, in order of time and then of construction.
//
// IEEE 1666 leaves the order of simultaneous processes open, and stages share state such as the
// key tables and host memory. With a process for each stage, a result could depend on which idle
// edges had been skipped.
class Scheduler {
 public:
  enum class Mode { skip_idle_cycles, every_cycle };

  // Joins the current SystemC kernel, which must still be in elaboration.
  explicit Scheduler(Mode mode = Mode::skip_idle_cycles);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  Time now() const { return now_; }

  // These two start the SystemC kernel, and pass on whatever a stage throws.
  void run_until(Time end);
  // Runs until only timers remain, and returns true; or until `deadline`, and returns false.
  bool settle(Time deadline = never);
  // From a stage: either of those returns once this instant is over.
  void pause() { end_ = now_; }

  bool is_settled() const;
  // When the first timer is due, or `never`.
  Time next_timer() const;
  // When the first stage of any kind has something to do, or `never`.
  Time next_event() const;
  Time next_event(const std::function<bool(const Stage&)>& counts) const;

 private:
  friend class Stage;
  class Process;

  struct Appointment {
    Time time;
    std::uint64_t rank;
    Stage* stage;
    bool before(const Appointment& other) const {
      return time != other.time ? time < other.time : rank < other.rank;
    }
  };

  static Time due(const Appointment& appointment);
  void run(Time end, bool stop_when_settled);
  void on_wake_up();
  void tick_due_stages();
  void plan_wake_up();

  bool ticks_always(const Stage& stage) const;
  void reschedule(Stage& stage);
  void book(Stage& stage, Time time);
  void cancel(Stage& stage);
  void place(Appointment appointment, std::uint32_t slot);

  Mode mode_;
  std::unique_ptr<Process> process_;
  std::vector<Appointment> agenda_;  // a binary heap in which each stage knows its slot
  std::uint64_t stages_made_ = 0;
  std::uint32_t work_booked_ = 0;
  Time now_{0};
  const Stage* ticking_ = nullptr;

  Time end_ = never;
  bool stop_when_settled_ = false;
  std::exception_ptr failure_;
};

}  // namespace hcasim::sim
