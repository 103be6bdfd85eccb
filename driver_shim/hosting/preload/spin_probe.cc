#include "driver_shim/hosting/preload/spin_probe.h"

#include <pthread.h>
#include <sys/syscall.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "driver_shim/hosting/preload/instructions.h"
#include "driver_shim/hosting/preload/run.h"
#include "driver_shim/hosting/preload/system.h"
#include "driver_shim/hosting/preload/timeline.h"

namespace hcasim::hosting::preload {
namespace {

constexpr int most_steps = 96;
constexpr long quick_timer_nanoseconds = 30'000;
constexpr long slow_timer_nanoseconds = 4'000'000;

struct Registers {
  std::array<greg_t, REG_EFL + 1> integer;
  std::array<std::byte, sizeof(_libc_fpstate::_xmm)> vector;

  bool operator==(const Registers&) const = default;
};

struct SpinProbe {
  int quick_timer = -1;  // Real time, once after a verb.
  int slow_timer = -1;   // The thread's processor time, so it never interrupts a system call.
  bool quick_timer_runs = false;
  int library_depth = 0;
  int steps_left = 0;
  bool has_spun = false;
  Registers start{};
};
constinit thread_local SpinProbe probe;

Registers registers_of(const mcontext_t& machine) {
  constexpr greg_t arithmetic_flags = 0x8d5;
  Registers registers{};
  std::copy_n(machine.gregs, registers.integer.size(), registers.integer.begin());
  registers.integer[REG_EFL] &= arithmetic_flags;
  std::memcpy(registers.vector.data(), machine.fpregs->_xmm, registers.vector.size());
  return registers;
}

int create_timer(clockid_t clock) {
  sigevent event{};
  event.sigev_value.sival_ptr = &probe;
  event.sigev_signo = SIGTRAP;
  event.sigev_notify = SIGEV_THREAD_ID;
  event._sigev_un._tid = gettid();
  int timer = -1;
  syscall(SYS_timer_create, clock, &event, &timer);
  return timer;
}

void set_timer(int timer, long first, long then) {
  const KeepErrno keep;
  const itimerspec setting{.it_interval = {.tv_nsec = then}, .it_value = {.tv_nsec = first}};
  if (timer >= 0) syscall(SYS_timer_settime, timer, 0, &setting, nullptr);
}

void delete_timers(void* /*probe*/) {
  syscall(SYS_timer_delete, probe.quick_timer);
  syscall(SYS_timer_delete, probe.slow_timer);
  probe = {};
}

pthread_key_t create_timer_key() {
  pthread_atfork(nullptr, nullptr, [] { probe = {}; });  // A child inherits no timers.
  pthread_key_t key = 0;
  pthread_key_create(&key, delete_timers);
  return key;
}

void step_on(mcontext_t& machine) {
  if (probe.library_depth > 0 || is_unsafe_to_step(machine)) probe.steps_left = 0;
  set_single_step(machine, probe.steps_left > 0);
}

void begin_probe(mcontext_t& machine) {
  probe.start = registers_of(machine);
  probe.steps_left = most_steps;
  step_on(machine);
}

}  // namespace

void start_spin_timers() {
  static const pthread_key_t key = create_timer_key();
  pthread_setspecific(key, &probe);
  probe.quick_timer = create_timer(CLOCK_MONOTONIC);
  probe.slow_timer = create_timer(CLOCK_THREAD_CPUTIME_ID);
  pause_spin_timers(false);
}

void stop_quick_spin_timer() {
  if (probe.quick_timer_runs) set_timer(probe.quick_timer, 0, 0);
  probe.quick_timer_runs = false;
}

void pause_spin_timers(bool paused) {
  const long period = paused ? 0 : slow_timer_nanoseconds;
  stop_quick_spin_timer();
  set_timer(probe.slow_timer, period, period);
}

bool on_spin_timer(const siginfo_t& info, ucontext_t& context) {
  if (info.si_value.sival_ptr != &probe) return false;
  if (probe.library_depth == 0 && probe.steps_left == 0) begin_probe(context.uc_mcontext);
  return true;
}

bool on_spin_step(ucontext_t& context) {
  if (probe.steps_left == 0) return false;
  mcontext_t& machine = context.uc_mcontext;
  const Registers registers = registers_of(machine);
  --probe.steps_left;
  if (registers == probe.start) {
    wait_for_card();
    probe.has_spun = true;
    probe.steps_left = most_steps;
  } else if (registers.integer[REG_RIP] == probe.start.integer[REG_RIP]) {
    probe.start = registers;  // The loop may have loaded a new value, and settle on that.
  }
  step_on(machine);
  return true;
}

void cancel_spin_probe(ucontext_t& context) {
  if (probe.steps_left == 0) return;
  probe.steps_left = 0;
  set_single_step(context.uc_mcontext, false);
}

// Seeing a write end a spin costs as much as seeing a completion.
InsideLibrary::InsideLibrary() {
  ++probe.library_depth;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (probe.has_spun) spend(run_status().costs.poll);
  probe.has_spun = false;
}

InsideLibrary::~InsideLibrary() {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  --probe.library_depth;
}

InsideVerb::~InsideVerb() {
  probe.quick_timer_runs = true;
  set_timer(probe.quick_timer, quick_timer_nanoseconds, 0);
}

}  // namespace hcasim::hosting::preload
