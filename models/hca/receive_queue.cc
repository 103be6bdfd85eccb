#include "models/hca/receive_queue.h"

#include <algorithm>
#include <utility>

namespace hcasim::hca {

void ReceiveQueue::credit(const Ring& ring, const ReceiveDoorbell& doorbell) {
  if (doorbell.count == 0 || left() + doorbell.count > ring.entries) return;
  if (!std::exchange(has_link, true)) {
    next_slot = ring.slot_at(doorbell.address);
    next_bytes = 0;
  }
  credits.push({posted, doorbell.bytes});
  posted += doorbell.count;
}

void ReceiveQueue::discard() {
  prefetched.clear();
  credits.clear();
  fetched = posted;
  has_link = false;
  refilled_at = never;
}

ReceiveSearch ReceiveFetcher::take(Turn& turn, ReceiveQueue& queue,
                                   const ReceiveQueueContext& context, Time asked_at,
                                   Receive& receive) {
  absorb_arrivals(turn.now);
  if (!queue.prefetched.empty()) {
    receive = std::move(queue.prefetched.front());
    queue.prefetched.pop();
    if (queue.prefetched.size() <= chip_.config.receive_prefetch / 2) {
      Turn background{turn.now};
      refill(background, queue, context);
    }
    return ReceiveSearch::found;
  }

  const bool is_empty = is_credited() ? queue.left() == 0 : queue.empty_as_of >= asked_at;
  if (context.ring.entries == 0 || is_empty) return ReceiveSearch::empty;
  return await_refill(turn, queue, context) == Progress::refused ? ReceiveSearch::unreachable
                                                                 : ReceiveSearch::stalled;
}

Progress ReceiveFetcher::recount(Turn& turn, ReceiveQueue& queue,
                                 const ReceiveQueueContext& context, Time asked_at) {
  absorb_arrivals(turn.now);
  if (is_credited() || queue.posted_as_of >= asked_at) return Progress::done;
  return await_refill(turn, queue, context);
}

Progress ReceiveFetcher::await_refill(Turn& turn, ReceiveQueue& queue,
                                      const ReceiveQueueContext& context) {
  const Progress progress = refill(turn, queue, context);
  if (progress != Progress::done) return progress;
  turn.retry_at = queue.refilled_at;
  chip_.trace(turn, sim::Step::receive_wqe_read, turn.now, queue.refilled_at);
  return Progress::stalled;
}

// Nothing can see a refill before this, so it needs no event of its own.
void ReceiveFetcher::absorb_arrivals(Time now) {
  while (!refills_.empty() && refills_.front().arrival <= now) {
    absorb(refills_.front());
    refills_.pop();
  }
}

// Done means that a refill is under way.
Progress ReceiveFetcher::refill(Turn& turn, ReceiveQueue& queue,
                                const ReceiveQueueContext& context) {
  if (queue.refilled_at != never) return Progress::done;
  const std::uint32_t credited = is_credited() ? queue.posted - queue.fetched : UINT32_MAX;
  if (credited == 0) return Progress::done;
  const SlotRun run = mover_.locate(turn, context.ring, queue.next_slot);
  if (run.progress != Progress::done) return run.progress;

  const std::uint32_t room =
      chip_.config.receive_prefetch - static_cast<std::uint32_t>(queue.prefetched.size());
  const std::uint32_t fit = (sim::Buffer::capacity - Formats::record_bytes) / context.ring.stride;
  const std::uint32_t slots = std::min({room, run.slots, fit, credited});
  const std::uint32_t bytes = slots * context.ring.stride;

  // Reads are answered in order, so any slot that the record covers was already written.
  sim::BufferRef buffer = chip_.simulation.buffers.take();
  if (chip_.traits().receive_notice == ReceiveNotice::record) {
    queue.refilled_at = chip_.pcie.read(context.record, buffer, bytes, Formats::record_bytes);
  }
  if (slots != 0) queue.refilled_at = chip_.pcie.read(run.address, buffer, 0, bytes);
  refills_.push({&queue, context, std::move(buffer), slots, turn.now, queue.refilled_at});
  return Progress::done;
}

void ReceiveFetcher::absorb(const Refill& refill) const {
  ReceiveQueue& queue = *refill.queue;
  if (queue.refilled_at != refill.arrival) return;  // it has been reset since
  queue.refilled_at = never;

  std::uint32_t available = count_available(refill);
  if (chip_.traits().receive_notice == ReceiveNotice::record) {
    queue.posted = queue.fetched + available;
    queue.posted_as_of = refill.issued;
  }

  // In a linked list, the slots that were read are of use only while the links run straight.
  const std::uint32_t stride = refill.context.ring.stride;
  const std::uint32_t first = queue.next_slot;
  for (std::uint32_t n = 0; n < refill.slots && available > 0 && queue.next_slot == first + n;
       ++n) {
    const ConstBytes slot = refill.buffer->bytes().subspan(std::size_t{n} * stride, stride);
    available = take_in(queue, refill.context, slot) ? available - 1 : 0;
  }
  if (available == 0) queue.empty_as_of = refill.issued;
}

std::uint32_t ReceiveFetcher::count_available(const Refill& refill) const {
  if (chip_.traits().receive_notice != ReceiveNotice::record) return UINT32_MAX;
  const ConstBytes record = refill.buffer->bytes().subspan(
      std::size_t{refill.slots} * refill.context.ring.stride, Formats::record_bytes);
  return chip_.formats.receives_available(record, refill.queue->fetched);
}

bool ReceiveFetcher::take_in(ReceiveQueue& queue, const ReceiveQueueContext& context,
                             ConstBytes slot) const {
  ReceivePlace place{queue.fetched, queue.next_slot, queue.next_bytes};
  if (!queue.credits.empty() && queue.credits.front().counter == place.counter) {
    place.bytes = queue.credits.front().bytes;
    queue.credits.pop();
  }
  ReceiveWqe wqe = chip_.formats.decode_receive(context, place, slot);
  if (!wqe.valid) return false;
  chip_.probes.receive_fetched.emit({queue.id, place.slot, slot});

  queue.prefetched.push({std::move(wqe.sges), place.slot});
  queue.next_slot = context.ring.slot_of(wqe.next_slot);
  queue.next_bytes = wqe.next_bytes;
  ++queue.fetched;
  if (!wqe.linked) {
    chip_.probes.receive_unlinked.emit({chip_.now(), chip_.cycle(), queue.id, place.counter,
                                        place.slot, context.ring.offset_of(place.slot),
                                        queue.next_slot});
  }
  return true;
}

}  // namespace hcasim::hca
