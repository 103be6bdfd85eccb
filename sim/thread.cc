#include "sim/thread.h"

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <utility>

#include "sim/bytes.h"
#include "sim/invariant.h"
#include "sim/scheduler.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace hcasim::sim {
namespace {

namespace context = boost::context;

Thread* running = nullptr;

// Unwinds the stack of a thread that is destroyed before it has finished.
struct Cancelled {};

// AddressSanitizer must be told of every change of stack.
struct StackBounds {
  const void* bottom = nullptr;
  std::size_t size = 0;
};

#ifdef __SANITIZE_ADDRESS__
void announce_switch(StackBounds to) {
  __sanitizer_start_switch_fiber(nullptr, to.bottom, to.size);
}
StackBounds confirm_switch() {
  StackBounds from;
  __sanitizer_finish_switch_fiber(nullptr, &from.bottom, &from.size);
  return from;
}
void forget_stack(StackBounds stack) { __asan_unpoison_memory_region(stack.bottom, stack.size); }
#else
void announce_switch(StackBounds /*to*/) {}
StackBounds confirm_switch() { return {}; }
void forget_stack(StackBounds /*stack*/) {}
#endif

}  // namespace

class Thread::Fiber {
 public:
  explicit Fiber(std::function<void()> body) : body_{std::move(body)} {
    context::protected_fixedsize_stack allocator{std::size_t{256} * KiB};
    const context::stack_context stack = allocator.allocate();
    own_stack_ = {static_cast<char*>(stack.sp) - stack.size, stack.size};
    inside_ = context::fiber{std::allocator_arg, context::preallocated{stack.sp, stack.size, stack},
                             allocator, [this](context::fiber&& caller) {
                               outside_ = std::move(caller);
                               caller_stack_ = confirm_switch();
                               body_();
                               announce_switch(caller_stack_);
                               return std::move(outside_);
                             }};
  }

  void enter() {
    announce_switch(own_stack_);
    inside_ = std::move(inside_).resume();
    confirm_switch();
    if (!inside_) forget_stack(own_stack_);
  }

  void leave() {
    announce_switch(caller_stack_);
    outside_ = std::move(outside_).resume();
    caller_stack_ = confirm_switch();
  }

 private:
  std::function<void()> body_;
  StackBounds own_stack_;
  StackBounds caller_stack_;
  context::fiber inside_;
  context::fiber outside_;
};

Thread::Thread(Scheduler& scheduler, std::string name, std::function<void()> body)
    : Stage{scheduler, Clock::continuous()}, name_{std::move(name)} {
  fiber_ = std::make_unique<Fiber>([this, body = std::move(body)] {
    try {
      if (!cancelled_) body();
    } catch (...) {
      failure_ = std::current_exception();
    }
    finished_ = true;
    resume_at_ = never;
  });
  wake();
}

Thread::~Thread() {
  if (finished_) return;
  cancelled_ = true;
  Thread* const outer = std::exchange(running, this);
  fiber_->enter();
  running = outer;
}

Thread& Thread::current() {
  invariant(running != nullptr, "blocking calls come from a simulated thread");
  return *running;
}

Time Thread::now() const { return scheduler().now(); }

void Thread::sleep_until(Time time) {
  if (time > now()) suspend(time);
}

void Thread::tick(Time now) {
  if (now < resume_at_) return;  // a thread that threw is still on the agenda
  last_ran_ = now;
  running = this;
  fiber_->enter();
  running = nullptr;
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Thread::suspend(Time until) {
  resume_at_ = until;
  if (!cancelled_) fiber_->leave();
  if (cancelled_) throw Cancelled{};
}

void Signal::wait(std::string_view what, Time deadline) {
  Thread& thread = Thread::current();
  thread.waiting_for_ = what;
  waiters_.push_back(&thread);
  try {
    thread.suspend(deadline);
  } catch (const Cancelled&) {
    std::erase(waiters_, &thread);
    throw;
  }
  std::erase(waiters_, &thread);
  thread.waiting_for_ = {};
}

void Signal::notify() {
  for (Thread* thread : waiters_) {
    thread->resume_at_ = Time{0};
    thread->wake();
  }
}

}  // namespace hcasim::sim
