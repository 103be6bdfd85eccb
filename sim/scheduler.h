#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>

#include "sim/agenda.h"
#include "sim/stage.h"
#include "sim/time.h"

namespace hcasim::sim {

// Runs every stage from one SC_METHOD, in order of time and then of construction.
//
// IEEE 1666 leaves the order of simultaneous processes open, and stages share state such as the
// key tables and host memory. With a process for each stage, a result could depend on which idle
// edges had been skipped.
//
// With nothing else in the kernel, the method goes from one instant to the next without returning,
// and sc_time_stamp() catches up with now() when the run ends. Beside any other module or process,
// the two agree at every instant.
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

  static Time due(const Agenda::Appointment& appointment);
  void run(Time end, bool stop_when_settled);
  void on_wake_up();
  void tick_due_stages();
  bool must_stop() const;
  Time next_instant() const;
  void plan_wake_up();

  bool ticks_always(const Stage& stage) const;
  void reschedule(Stage& stage);
  void book(Stage& stage, Time time);

  Mode mode_;
  std::unique_ptr<Process> process_;
  Agenda agenda_;
  std::uint32_t work_booked_ = 0;
  Time now_{0};
  const Stage* ticking_ = nullptr;

  Time end_ = never;
  bool stop_when_settled_ = false;
  std::exception_ptr failure_;
};

}  // namespace hcasim::sim
