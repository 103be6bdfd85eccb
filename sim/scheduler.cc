#include "sim/scheduler.h"

#include <algorithm>
#include <systemc>
#include <utility>

#include "sim/detached.h"
#include "sim/invariant.h"

namespace hcasim::sim {

class Scheduler::Process : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Process);

  Process(const sc_core::sc_module_name& name, Scheduler& scheduler)
      : sc_module{name}, scheduler_{scheduler} {
    invariant(sc_core::sc_get_time_resolution() == sc_core::sc_time{1, sc_core::SC_PS},
              "the kernel counts picoseconds");
    SC_METHOD(on_wake_up);
    sensitive << wake_up_;
    dont_initialize();
  }

  Time kernel_time() const { return Time{simcontext()->time_stamp().value()}; }
  void wake_at(Time time) { wake_up_.notify(time_until(time)); }
  void catch_up(Time time) {
    if (time > kernel_time()) sc_core::sc_start(time_until(time));
  }

  // An idle process is company too: a stage could notify it, which needs the kernel's clock right.
  bool is_alone() const { return sc_core::sc_get_top_level_objects(simcontext()).size() == 1; }

 private:
  sc_core::sc_time time_until(Time time) const {
    return sc_core::sc_time::from_value((time - kernel_time()).count());
  }
  void on_wake_up() { scheduler_.on_wake_up(); }

  Scheduler& scheduler_;
  sc_core::sc_event wake_up_;
};

Stage::Stage(Scheduler& scheduler, Clock clock, Role role)
    : scheduler_{scheduler}, clock_{clock}, role_{role} {
  scheduler.agenda_.add(*this);
  if (scheduler.ticks_always(*this)) scheduler.book(*this, clock.align(scheduler.now() + Time{1}));
}

Stage::~Stage() {
  scheduler_.book(*this, never);
  scheduler_.agenda_.remove(*this);
}

// This and tick_due_stages() make every booking of a run, so they inline all that they call.
[[gnu::flatten]] void Stage::wake() {
  if (this != scheduler_.ticking_ && !scheduler_.ticks_always(*this)) scheduler_.reschedule(*this);
}

Scheduler::Scheduler(Mode mode) : mode_{mode} {
  if (Detachment::in_force()) return;
  process_ = std::make_unique<Process>(sc_core::sc_gen_unique_name("hcasim"), *this);
}

Scheduler::~Scheduler() = default;

void Scheduler::run_until(Time end) { run(std::max(end, now_), false); }

bool Scheduler::settle(Time deadline) {
  if (!is_settled()) run(std::max(deadline, now_), true);
  return is_settled();
}

bool Scheduler::is_settled() const {
  if (mode_ == Mode::skip_idle_cycles) return work_booked_ == 0;
  return std::ranges::none_of(agenda_.all(), [](const Agenda::Appointment& appointment) {
    return appointment.time != never && appointment.stage->role_ == Stage::Role::work &&
           appointment.stage->next_wake() != never;
  });
}

Time Scheduler::next_timer() const {
  return next_event([](const Stage& stage) { return stage.role_ == Stage::Role::timer; });
}

Time Scheduler::next_event() const {
  // Nothing is due before its appointment, so the first one usually settles it.
  const Agenda::Appointment& first = agenda_.first();
  if (first.time == never || due(first) == first.time) return first.time;
  return next_event([](const Stage& /*stage*/) { return true; });
}

Time Scheduler::next_event(const std::function<bool(const Stage&)>& counts) const {
  Time first = never;
  for (const Agenda::Appointment& appointment : agenda_.all()) {
    if (appointment.time >= first || !counts(*appointment.stage)) continue;
    first = std::min(first, due(appointment));
  }
  return first;
}

// The same in both modes, though every-cycle mode books each stage for its next edge.
Time Scheduler::due(const Agenda::Appointment& appointment) {
  const Stage& stage = *appointment.stage;
  return std::max(appointment.time, stage.clock_.align(stage.next_wake()));
}

void Scheduler::run(Time end, bool stop_when_settled) {
  end_ = end;
  stop_when_settled_ = stop_when_settled;
  if (process_) {
    plan_wake_up();
    sc_core::sc_start();
    process_->catch_up(now_);
  } else if (next_instant() != never) {
    on_wake_up();
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Scheduler::on_wake_up() {
  now_ = process_ ? process_->kernel_time() : next_instant();
  const bool may_run_ahead = !process_ || process_->is_alone();
  try {
    tick_due_stages();
    while (may_run_ahead && !must_stop() && next_instant() != never) {
      now_ = next_instant();
      tick_due_stages();
    }
  } catch (...) {  // SystemC would turn it into an sc_report, and lose its type.
    failure_ = std::current_exception();
    ticking_ = nullptr;
  }
  if (!process_) return;
  if (failure_ || must_stop()) {
    sc_core::sc_pause();
  } else {
    plan_wake_up();
  }
}

[[gnu::flatten]] void Scheduler::tick_due_stages() {
  while (agenda_.first().time == now_) {
    Stage& stage = *agenda_.first().stage;
    ticking_ = &stage;
    stage.tick(now_);
    reschedule(stage);
  }
  ticking_ = nullptr;
}

bool Scheduler::must_stop() const { return now_ >= end_ || (stop_when_settled_ && is_settled()); }

Time Scheduler::next_instant() const { return std::min(end_, agenda_.first().time); }

void Scheduler::plan_wake_up() {
  if (next_instant() != never) process_->wake_at(next_instant());
}

bool Scheduler::ticks_always(const Stage& stage) const {
  return mode_ == Mode::every_cycle && !stage.clock_.is_continuous();
}

void Scheduler::reschedule(Stage& stage) {
  const Time wanted = ticks_always(stage) ? now_ : stage.next_wake();
  // A stage may still act at this instant only if its turn has not yet passed.
  const bool turn_to_come = ticking_ != nullptr && stage.rank_ > ticking_->rank_;
  const Time earliest = turn_to_come ? now_ : now_ + Time{1};
  book(stage, stage.clock_.align(std::max(wanted, earliest)));
}

void Scheduler::book(Stage& stage, Time time) {
  const Time booked = agenda_.time_of(stage);
  if (time == booked) return;
  if (stage.role_ == Stage::Role::work) {
    if (booked == never) ++work_booked_;
    if (time == never) --work_booked_;
  }
  agenda_.book(stage, time);
}

}  // namespace hcasim::sim
