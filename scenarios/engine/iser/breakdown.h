#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "scenarios/engine/iser/critical_path.h"
#include "sim/number_map.h"
#include "sim/probe.h"
#include "sim/span.h"

namespace hcasim::scenarios::iser {

// What has been done so far for the I/O that a task is running.
class Trail {
 public:
  // Software adds its own time. The Breakdown adds that of the hardware.
  void add(Part part, Chore chore, Time begin, Time end) {
    if (is_open() && begin < end) stretches_.push_back({begin, end, part, chore});
  }

 private:
  friend class Breakdown;

  bool is_open() const { return submitted_ != never; }

  Time submitted_ = never;
  std::uint64_t ios_ = 0;  // finished, which tells a late span of the previous I/O from this one's
  std::vector<Stretch> stretches_;
};

// Sorts the models' spans by I/O. Its memory depends on the queues' depths, and not on the length
// of the run. It only watches: nothing simulated depends on it.
class Breakdown {
 public:
  // It must last as long as `spans` emits.
  Breakdown(sim::Probe<sim::Span>& spans, Time clock_period);
  Breakdown(const Breakdown&) = delete;
  Breakdown& operator=(const Breakdown&) = delete;

  // One for each task of a session.
  std::span<Trail> add_trails(std::uint32_t count);
  // `work` is any request of the queue.
  void add_send_queue(sim::WorkId work, std::uint32_t depth);

  static void open(Trail& trail, Time submitted) { trail.submitted_ = submitted; }
  // Puts a request on the I/O's path, as far as the end of `last_leg`. Call it before the post.
  void follow(Trail& trail, sim::WorkId work, sim::Leg last_leg);
  // Also gives the critical path itself, if `path` is not null.
  Parts close(Trail& trail, Time completed, Path* path);

 private:
  struct Request {
    sim::WorkId work = sim::WorkId::none;
    Trail* trail = nullptr;
    std::uint64_t io = 0;
    sim::Leg last_leg = sim::Leg::execution;
    bool started = false;
  };

  struct SendQueue {
    Request& request(sim::WorkId work) { return requests[raw(work) & (requests.size() - 1)]; }

    std::vector<Request> requests;  // a ring, whose size is a power of two
    StallHistory stalls;
  };

  void record(const sim::Span& span);
  void forget_old_stalls(Time now);

  CriticalPath critical_path_;
  std::deque<std::vector<Trail>> sessions_;
  sim::NumberMap<std::uint64_t, SendQueue> queues_;  // by LID and QP number
  std::size_t trails_ = 0;
  std::size_t closed_since_forgetting_ = 0;
};

}  // namespace hcasim::scenarios::iser
