#include "sim/scheduler.h"

#include <algorithm>
#include <systemc>
#include <utility>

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
  void wake_after(Time delay) { wake_up_.notify(sc_core::sc_time::from_value(delay.count())); }

 private:
  void on_wake_up() { scheduler_.on_wake_up(); }

  Scheduler& scheduler_;
  sc_core::sc_event wake_up_;
};

Stage::Stage(Scheduler& scheduler, Clock clock, Role role)
    : scheduler_{scheduler}, clock_{clock}, role_{role}, rank_{scheduler.stages_made_++} {
  if (scheduler.ticks_always(*this)) scheduler.book(*this, clock.align(scheduler.now() + Time{1}));
}

Stage::~Stage() { scheduler_.cancel(*this); }

void Stage::wake() {
  if (this != scheduler_.ticking_ && !scheduler_.ticks_always(*this)) scheduler_.reschedule(*this);
}

Scheduler::Scheduler(Mode mode)
    : mode_{mode},
      process_{std::make_unique<Process>(sc_core::sc_gen_unique_name("hcasim"), *this)} {}

Scheduler::~Scheduler() = default;

void Scheduler::run_until(Time end) { run(std::max(end, now_), false); }

bool Scheduler::settle(Time deadline) {
  if (!is_settled()) run(std::max(deadline, now_), true);
  return is_settled();
}

bool Scheduler::is_settled() const {
  if (mode_ == Mode::skip_idle_cycles) return work_booked_ == 0;
  return std::ranges::none_of(agenda_, [](const Appointment& appointment) {
    return appointment.stage->role_ == Stage::Role::work && appointment.stage->next_wake() != never;
  });
}

Time Scheduler::next_timer() const {
  return next_event([](const Stage& stage) { return stage.role_ == Stage::Role::timer; });
}

Time Scheduler::next_event() const {
  return next_event([](const Stage& /*stage*/) { return true; });
}

Time Scheduler::next_event(const std::function<bool(const Stage&)>& counts) const {
  Time first = never;
  for (const Appointment& appointment : agenda_) {
    if (counts(*appointment.stage)) first = std::min(first, due(appointment));
  }
  return first;
}

// The same in both modes, though every-cycle mode books each stage for its next edge.
Time Scheduler::due(const Appointment& appointment) {
  const Stage& stage = *appointment.stage;
  return std::max(appointment.time, stage.clock_.align(stage.next_wake()));
}

void Scheduler::run(Time end, bool stop_when_settled) {
  end_ = end;
  stop_when_settled_ = stop_when_settled;
  plan_wake_up();
  sc_core::sc_start();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Scheduler::on_wake_up() {
  now_ = process_->kernel_time();
  try {
    tick_due_stages();
  } catch (...) {  // SystemC would turn it into an sc_report, and lose its type.
    failure_ = std::current_exception();
  }
  ticking_ = nullptr;
  if (failure_ || now_ >= end_ || (stop_when_settled_ && is_settled())) {
    sc_core::sc_pause();
  } else {
    plan_wake_up();
  }
}

void Scheduler::tick_due_stages() {
  while (!agenda_.empty() && agenda_.front().time == now_) {
    Stage& stage = *agenda_.front().stage;
    ticking_ = &stage;
    stage.tick(now_);
    reschedule(stage);
  }
}

void Scheduler::plan_wake_up() {
  const Time next = std::min(end_, agenda_.empty() ? never : agenda_.front().time);
  if (next != never) process_->wake_after(next - now_);
}

bool Scheduler::ticks_always(const Stage& stage) const {
  return mode_ == Mode::every_cycle && !stage.clock_.is_continuous();
}

void Scheduler::reschedule(Stage& stage) {
  const Time wanted = ticks_always(stage) ? now_ : stage.next_wake();
  if (wanted == never) {
    cancel(stage);
    return;
  }
  // A stage may still act at this instant only if its turn has not yet passed.
  const bool turn_to_come = ticking_ != nullptr && stage.rank_ > ticking_->rank_;
  const Time earliest = turn_to_come ? now_ : now_ + Time{1};
  book(stage, stage.clock_.align(std::max(wanted, earliest)));
}

void Scheduler::book(Stage& stage, Time time) {
  if (stage.agenda_slot_ == Stage::asleep) {
    stage.agenda_slot_ = static_cast<std::uint32_t>(agenda_.size());
    agenda_.emplace_back();
    if (stage.role_ == Stage::Role::work) ++work_booked_;
  }
  place({time, stage.rank_, &stage}, stage.agenda_slot_);
}

void Scheduler::cancel(Stage& stage) {
  const std::uint32_t slot = std::exchange(stage.agenda_slot_, Stage::asleep);
  if (slot == Stage::asleep) return;
  if (stage.role_ == Stage::Role::work) --work_booked_;
  const Appointment last = agenda_.back();
  agenda_.pop_back();
  if (slot < agenda_.size()) place(last, slot);
}

// Puts an appointment into the heap, starting from the vacant `slot`.
void Scheduler::place(Appointment appointment, std::uint32_t slot) {
  const auto fill_from = [&](std::uint32_t source) {
    agenda_[slot] = agenda_[source];
    agenda_[slot].stage->agenda_slot_ = slot;
    slot = source;
  };
  while (slot > 0 && appointment.before(agenda_[(slot - 1) / 2])) fill_from((slot - 1) / 2);
  for (std::uint32_t child = 2 * slot + 1; child < agenda_.size(); child = 2 * slot + 1) {
    if (child + 1 < agenda_.size() && agenda_[child + 1].before(agenda_[child])) ++child;
    if (!agenda_[child].before(appointment)) break;
    fill_from(child);
  }
  agenda_[slot] = appointment;
  appointment.stage->agenda_slot_ = slot;
}

}  // namespace hcasim::sim
