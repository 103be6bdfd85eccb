#pragma once

#include <sys/types.h>

#include "sim/stage.h"
#include "sim/time.h"

namespace hcasim::hosting {

// One thread of a program, as pacing sees it.
class Client {
 public:
  virtual ~Client() = default;

  virtual pid_t process_id() const = 0;
  virtual pid_t thread_id() const = 0;
  // It can do nothing until the simulator answers.
  virtual bool awaits_reply() const = 0;
  // The stage that stands for it, if all that this has to do is let time pass.
  virtual const sim::Stage* sleeper() const = 0;
  // Sends the reply that is ready, if there is one.
  virtual void send_reply() = 0;
};

// Decides when the simulation advances, and when programs get their answers.
class Pacer {
 public:
  virtual ~Pacer() = default;

  // Waits for programs or advances the simulation, for a short while. It runs the io_context.
  virtual void step() = 0;

  // When a request takes effect that has just come from a thread whose own clock shows `stamp`.
  virtual Time start_of(Time stamp) = 0;
  // Called inside the simulation, before anything that lets a program go on.
  virtual void on_waking_program() = 0;
};

}  // namespace hcasim::hosting
