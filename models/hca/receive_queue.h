#pragma once

#include <cstdint>

#include "models/hca/translation_table.h"
#include "sim/queue.h"

namespace hcasim::hca {

struct Receive {
  SgeList sges;
  std::uint32_t slot = 0;
};

// What the card knows of a receive queue.
struct ReceiveQueue {
  std::uint32_t taken() const { return fetched - static_cast<std::uint32_t>(prefetched.size()); }
  std::uint32_t left() const { return posted - taken(); }

  sim::Queue<Receive> prefetched;
  std::uint32_t fetched = 0;
  std::uint32_t next_slot = 0;
  std::uint32_t posted = 0;
  Time posted_as_of{-1};
  Time refilled_at = never;  // when the refill under way arrives
  Time empty_as_of{-1};      // when the last refill that left nothing behind was issued
};

enum class ReceiveSearch { found, stalled, empty, unreachable };

// Keeps a few receive WQEs on chip. There is no doorbell for receives, so a refill reads the
// record and then, in the same round trip, the slots that it may turn out to cover.
class ReceiveFetcher {
 public:
  ReceiveFetcher(Chip& chip, TranslationTable& translations)
      : chip_{chip}, translations_{translations} {}

  // Takes the next receive. The queue counts as empty only on evidence newer than `asked_at`.
  ReceiveSearch take(Turn& turn, ReceiveQueue& queue, const ReceiveQueueContext& context,
                     Time asked_at, Receive& receive);
  // Brings `posted` up to date, as of `asked_at` or later.
  Progress recount(Turn& turn, ReceiveQueue& queue, const ReceiveQueueContext& context,
                   Time asked_at);

 private:
  struct Refill {
    ReceiveQueue* queue;
    ReceiveQueueContext context;
    sim::BufferRef buffer;  // the slots, then the record
    std::uint32_t slots;
    Time issued;
    Time arrival;
  };

  Progress refill(Turn& turn, ReceiveQueue& queue, const ReceiveQueueContext& context);
  Progress await_refill(Turn& turn, ReceiveQueue& queue, const ReceiveQueueContext& context);
  void absorb_arrivals(Time now);
  void absorb(const Refill& refill) const;

  Chip& chip_;
  TranslationTable& translations_;
  sim::Queue<Refill> refills_;
};

}  // namespace hcasim::hca
