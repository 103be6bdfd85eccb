#pragma once

#include <cstdint>

#include "models/hca/data_mover.h"
#include "models/hca/engine.h"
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

  // For ReceiveNotice::doorbell.
  void credit(const Ring& ring, const ReceiveDoorbell& doorbell);
  // Drops all that has been credited. The next doorbell says where to go on.
  void discard();

  ReceiveQueueId id;
  sim::Queue<Receive> prefetched;
  std::uint32_t fetched = 0;
  std::uint32_t next_slot = 0;
  std::uint32_t posted = 0;
  Time posted_as_of{-1};
  Time refilled_at = never;  // when the refill under way arrives
  Time empty_as_of{-1};      // when the last refill that left nothing behind was issued

  // A doorbell gives the size of its first WQE. Any other's is latched with the link to it.
  struct Credit {
    std::uint32_t counter = 0;
    std::uint32_t bytes = 0;
  };
  bool has_link = false;
  std::uint32_t next_bytes = 0;
  sim::Queue<Credit> credits;
};

enum class ReceiveSearch { found, stalled, empty, unreachable };

// Keeps a few receive WQEs on chip. Where no doorbell says how many there are, a refill reads
// slots that may turn out not to be posted, and any record in the same round trip. The link to
// the next WQE is latched when a WQE is fetched, and never read again.
class ReceiveFetcher {
 public:
  ReceiveFetcher(Chip& chip, DataMover& mover) : chip_{chip}, mover_{mover} {}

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
  // How many receives there are beyond those on chip, at most.
  std::uint32_t count_available(const Refill& refill) const;
  // False if the slot holds no WQE.
  bool take_in(ReceiveQueue& queue, const ReceiveQueueContext& context, ConstBytes slot) const;
  bool is_credited() const { return chip_.traits().receive_notice == ReceiveNotice::doorbell; }

  Chip& chip_;
  DataMover& mover_;
  sim::Queue<Refill> refills_;
};

}  // namespace hcasim::hca
