#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "models/hca/chip.h"
#include "models/hca/context_cache.h"
#include "models/hca/data_mover.h"
#include "models/hca/key_engine.h"
#include "models/hca/pipeline.h"
#include "models/hca/srq_table.h"
#include "models/hca/transport.h"

namespace hcasim::hca {

// What the stages share, and the steps in a QP's life that more than one of them takes.
struct Core {
  explicit Core(Chip wiring);

  QueuePair* find_qp(Qpn qpn);
  Turn turn_for(const QueuePair& qp, std::uint32_t counter, sim::Leg leg) const {
    return {chip.now(), work_id(chip.lid, qp.qpn, counter), leg};
  }

  // Each gives the QP a turn at a stage, if it has anything to do there.
  void resume_fetching(QueuePair& qp);
  void resume_execution(QueuePair& qp);
  void resume_retirement(QueuePair& qp);
  void resume_flushing(QueuePair& qp);

  // Adds the WQE at the send queue's fetch counter, which is ready or malformed.
  void admit(QueuePair& qp, SlotState slot, SendWqe&& wqe);
  void finish(QueuePair& qp, SendRequest& request, Status status);
  // Gives the QP a receive to fill, unless it has one: from `srq`, or else from its own queue.
  // See ReceiveFetcher::take().
  ReceiveSearch claim_receive(Turn& turn, QueuePair& qp, std::optional<Srqn> srq, Time asked_at);
  // Completes the claimed receive. There must be room among the receive completions.
  void complete_receive(QueuePair& qp, Completion completion, const Turn& turn, Time ready);

  void set_state(QueuePair& qp, QpState state);
  // Moves the QP to the error state, with an event, unless it is there already.
  void fail(QueuePair& qp, EventType event, std::uint32_t cause = 0);
  void raise(const PendingEvent& event) { pipeline.raise(event, chip.now()); }
  Status check(const QueuePair& qp, const SendWqe& wqe) const;
  // Counts a request that the card has taken, and returns the status that a fault gives it.
  Status injected_status(const QueuePair& qp, WorkQueue queue);

  Chip chip;
  ContextCache contexts{chip};
  TranslationTable translations{chip};
  KeyTable keys{chip, translations};
  DataMover mover{chip, keys, translations};
  KeyEngine key_engine{chip, keys, translations, mover};
  ReceiveFetcher receives{chip, mover};
  Pipeline pipeline{chip.config};
  SrqTable srqs{chip, translations, receives, pipeline};
  Transport* transport = nullptr;

  std::unordered_map<Qpn, QueuePair> qps;
  std::optional<Qpn> subnet_management_qp;
  std::optional<Qpn> general_services_qp;
  std::vector<WorkRequestFault> request_faults;
  std::array<std::uint64_t, 2> requests_taken{};  // by WorkQueue, since those were armed
};

}  // namespace hcasim::hca
