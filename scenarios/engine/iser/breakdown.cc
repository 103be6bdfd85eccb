#include "scenarios/engine/iser/breakdown.h"

#include <algorithm>
#include <bit>

#include "sim/invariant.h"

namespace hcasim::scenarios::iser {
namespace {

// The LID and the QP number. See hca::work_id().
constexpr std::uint64_t queue_id(sim::WorkId work) { return raw(work) >> 24; }

constexpr Part part_of(sim::Activity activity) {
  switch (activity) {
    case sim::Activity::pcie: return Part::pcie;
    case sim::Activity::card: break;
    case sim::Activity::wire: return Part::wire;
    case sim::Activity::registration: return Part::registration;
    case sim::Activity::invalidation: return Part::invalidation;
    case sim::Activity::ordering_stall: return Part::ordering_stall;
  }
  return Part::card;
}

}  // namespace

Breakdown::Breakdown(sim::Probe<sim::Span>& spans, Time clock_period)
    : critical_path_{clock_period} {
  spans.attach([this](const sim::Span& span) { record(span); });
}

std::span<Trail> Breakdown::add_trails(std::uint32_t count) {
  trails_ += count;
  return sessions_.emplace_back(count);
}

void Breakdown::add_send_queue(sim::WorkId work, std::uint32_t depth) {
  // Twice the depth, since the peer may still be busy with a request that has been acknowledged.
  queues_[queue_id(work)].requests.resize(std::bit_ceil(2 * depth));
}

void Breakdown::follow(Trail& trail, sim::WorkId work, sim::Leg last_leg) {
  SendQueue* queue = queues_.find(queue_id(work));
  invariant(queue != nullptr, "a request is followed only in a known send queue");
  queue->request(work) = {.work = work, .trail = &trail, .io = trail.ios_, .last_leg = last_leg};
}

Parts Breakdown::close(Trail& trail, Time completed, Path* path) {
  const Parts parts = critical_path_.divide(trail.stretches_, trail.submitted_, completed, path);
  trail.stretches_.clear();
  trail.submitted_ = never;
  ++trail.ios_;
  if (++closed_since_forgetting_ >= trails_) forget_old_stalls(completed);
  return parts;
}

void Breakdown::record(const sim::Span& span) {
  SendQueue* queue = queues_.find(queue_id(span.work));
  if (queue == nullptr || span.begin >= span.end) return;
  if (span.activity == sim::Activity::ordering_stall) queue->stalls.add(span.begin, span.end);

  Request& request = queue->request(span.work);
  if (request.work != span.work || request.io != request.trail->ios_) return;
  if (span.leg > request.last_leg) return;
  const bool was_queued = span.leg == sim::Leg::send_queue || !request.started;
  request.started = request.started || span.leg != sim::Leg::send_queue;
  // Filled in place: copying a Stretch that has just been built stalls the processor.
  Stretch& stretch = request.trail->stretches_.emplace_back();
  stretch.begin = span.begin;
  stretch.end = span.end;
  stretch.part = part_of(span.activity);
  stretch.deed = span.step;
  stretch.lid = span.lid;
  if (was_queued) stretch.queue = &queue->stalls;
}

void Breakdown::forget_old_stalls(Time now) {
  closed_since_forgetting_ = 0;
  Time oldest = now;
  for (const std::vector<Trail>& session : sessions_) {
    for (const Trail& trail : session) oldest = std::min(oldest, trail.submitted_);
  }
  queues_.for_each(
      [oldest](std::uint64_t, SendQueue& queue) { queue.stalls.forget_before(oldest); });
}

}  // namespace hcasim::scenarios::iser
