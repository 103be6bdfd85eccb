#include "models/hca/receive_queue.h"

#include <algorithm>
#include <utility>

namespace hcasim::hca {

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

  if (context.ring.entries == 0 || queue.empty_as_of >= asked_at) return ReceiveSearch::empty;
  return await_refill(turn, queue, context) == Progress::refused ? ReceiveSearch::unreachable
                                                                 : ReceiveSearch::stalled;
}

Progress ReceiveFetcher::recount(Turn& turn, ReceiveQueue& queue,
                                 const ReceiveQueueContext& context, Time asked_at) {
  absorb_arrivals(turn.now);
  return queue.posted_as_of >= asked_at ? Progress::done : await_refill(turn, queue, context);
}

Progress ReceiveFetcher::await_refill(Turn& turn, ReceiveQueue& queue,
                                      const ReceiveQueueContext& context) {
  const Progress progress = refill(turn, queue, context);
  if (progress != Progress::done) return progress;
  turn.retry_at = queue.refilled_at;
  chip_.trace(turn, sim::Activity::pcie, turn.now, queue.refilled_at);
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
  const SlotRun run = translations_.locate(turn, context.ring, queue.next_slot);
  if (run.progress != Progress::done) return run.progress;

  const std::uint32_t room =
      chip_.config.receive_prefetch - static_cast<std::uint32_t>(queue.prefetched.size());
  const std::uint32_t fit = (sim::Buffer::capacity - Formats::record_bytes) / context.ring.stride;
  const std::uint32_t slots = std::min({room, run.slots, fit});
  const std::uint32_t bytes = slots * context.ring.stride;

  // Reads are answered in order, so any slot that the record covers was already written.
  sim::BufferRef buffer = chip_.simulation.buffers.take();
  queue.refilled_at = chip_.pcie.read(context.record, buffer, bytes, Formats::record_bytes);
  if (slots != 0) queue.refilled_at = chip_.pcie.read(run.address, buffer, 0, bytes);
  refills_.push({&queue, context, std::move(buffer), slots, turn.now, queue.refilled_at});
  return Progress::done;
}

void ReceiveFetcher::absorb(const Refill& refill) const {
  ReceiveQueue& queue = *refill.queue;
  if (queue.refilled_at != refill.arrival) return;  // it has been reset since
  queue.refilled_at = never;

  const Ring& ring = refill.context.ring;
  const ConstBytes bytes = refill.buffer->bytes();
  const ConstBytes record =
      bytes.subspan(std::size_t{refill.slots} * ring.stride, Formats::record_bytes);
  std::uint32_t available = chip_.formats.receives_available(record, queue.fetched);
  queue.posted = queue.fetched + available;
  queue.posted_as_of = refill.issued;

  // In a linked list, the slots that were read are of use only while the links run straight.
  const std::uint32_t first = queue.next_slot;
  for (std::uint32_t n = 0; n < refill.slots && available > 0 && queue.next_slot == first + n;
       ++n) {
    ReceiveWqe wqe = chip_.formats.decode_receive(
        refill.context, queue.next_slot, bytes.subspan(std::size_t{n} * ring.stride, ring.stride));
    queue.prefetched.push({std::move(wqe.sges), queue.next_slot});
    queue.next_slot = ring.slot_of(wqe.next_slot);
    ++queue.fetched;
    --available;
  }
  if (available == 0) queue.empty_as_of = refill.issued;
}

}  // namespace hcasim::hca
