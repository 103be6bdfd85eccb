#pragma once

#include <cstdint>
#include <optional>

#include "driver_shim/verbs/result.h"
#include "driver_shim/verbs/work.h"
#include "sim/time.h"

namespace hcasim::verbs {

class Context;
class Observer;

enum class WaitMode { poll, interrupt };
enum class Timestamps : bool { off, on };

// The provider's side of a completion queue.
class Cq {
 public:
  Cq(const Cq&) = delete;
  Cq& operator=(const Cq&) = delete;
  virtual ~Cq() = default;

  Cqn number() const { return number_; }

  // True if poll() would find a completion. It takes no time.
  virtual bool has_completion() const = 0;
  // Takes the oldest completion, for cpu.poll. Finding none takes no time, so a loop must wait.
  std::optional<Completion> poll();
  // Context::wait() for this CQ alone, then poll(). Empty only at the deadline.
  std::optional<Completion> wait(WaitMode mode = WaitMode::poll, Time deadline = never);

  // Keeps the completions that it holds. EINVAL if they would not fit.
  Errno resize(std::uint32_t capacity);

  // Asks for one completion event. Waiting by interrupt does this by itself.
  void arm(bool solicited_only = false);
  // Takes that event, cpu.interrupt after the card raised it. False at the deadline.
  bool wait_for_event(Time deadline = never);

 protected:
  Cq(Context& context, Cqn number) : context_{context}, number_{number} {}

 private:
  friend class Context;
  enum class Armed { no, for_solicited, for_any };

  virtual std::optional<Completion> take_completion() = 0;
  // `events` counts those that the CQ has had.
  virtual void request_event(bool solicited_only, std::uint32_t events) = 0;
  virtual Errno move_ring(std::uint32_t /*capacity*/) { return Errno::eopnotsupp; }
  // If arming has a doorbell record that the driver is not told of.
  virtual std::optional<host::VirtualAddress> arm_record() const { return std::nullopt; }
  virtual void release_memory() = 0;

  std::optional<Completion> take_observed(Observer& observer);
  void prepare_to_sleep();
  void on_event(Time delivered_at);

  Context& context_;
  Cqn number_;
  Armed armed_ = Armed::no;
  std::uint32_t events_ = 0;
  Time event_at_ = never;  // when the event that nobody has taken yet reaches a waiter
};

}  // namespace hcasim::verbs
