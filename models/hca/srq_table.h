#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

#include "models/hca/pipeline.h"

namespace hcasim::hca {

// The shared receive queues.
class SrqTable {
 public:
  SrqTable(Chip& chip, TranslationTable& translations, ReceiveFetcher& fetcher, Pipeline& pipeline)
      : chip_{chip}, translations_{translations}, fetcher_{fetcher}, pipeline_{pipeline} {}

  CommandStatus create(Srqn srqn, const SrqContext& context);
  CommandStatus destroy(Srqn srqn);
  CommandStatus arm(Srqn srqn, std::uint32_t limit);
  void credit(Srqn srqn, const ReceiveDoorbell& doorbell);
  SrqProgress query(Srqn srqn) const;
  void clear();

  // Null if there is no such SRQ.
  const SrqContext* find(Srqn srqn) const;
  // As ReceiveFetcher::take(). It also raises the SRQ's events.
  ReceiveSearch take(Turn& turn, Srqn srqn, Time asked_at, Receive& receive);

 private:
  struct Srq {
    std::optional<SrqContext> context;
    ReceiveQueue queue;
    std::uint32_t limit = 0;
    bool broken = false;
  };

  ReceiveSearch take_from(Turn& turn, Srq& srq, Time asked_at, Receive& receive);
  void raise(EventType type, Srqn srqn);

  Chip& chip_;
  TranslationTable& translations_;
  ReceiveFetcher& fetcher_;
  Pipeline& pipeline_;
  // An entry outlives its SRQ, since a refill may still point to it.
  std::unordered_map<Srqn, Srq> srqs_;
};

}  // namespace hcasim::hca
