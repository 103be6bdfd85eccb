#pragma once

#include <optional>
#include <vector>

#include "driver_shim/checker/inspector.h"
#include "sim/number_map.h"

// The checker's own account of a card's queues.
namespace hcasim::checker {

// A send queue, a receive queue or an SRQ.
struct WorkQueueShadow {
  // A completion that another thread polled before the post of its request had returned.
  struct Early {
    std::optional<std::uint32_t> slot;
    std::uint64_t id = 0;
  };

  // The request in that slot or, without one, the oldest.
  const Outstanding* find(std::optional<std::uint32_t> slot) const;
  // Outside an SRQ, the requests before it go too.
  void retire(std::optional<std::uint32_t> slot);
  void clear();

  QueueId id;
  verbs::ContextId context{};
  std::uint32_t depth = 0;      // as the program was told
  std::uint32_t sges = 0;       // likewise
  std::uint32_t ring_room = 0;  // the most requests that the ring could hold
  sim::Queue<Outstanding> outstanding;
  std::uint32_t open_posts = 0;
  std::vector<Early> early;
};

struct QpShadow {
  explicit QpShadow(const verbs::QpInfo& qp);

  verbs::QpInfo info;
  hca::QpState state = hca::QpState::reset;
  WorkQueueShadow sends;
  WorkQueueShadow receives;
};

struct SrqShadow {
  explicit SrqShadow(const verbs::SrqInfo& srq);

  verbs::SrqInfo info;
  WorkQueueShadow receives;
};

struct CqShadow {
  verbs::CqInfo info;
  std::optional<verbs::CqSpec> resizing_to;
  CqContents contents;
  Time last_written{};
  // The flush CQEs that polls have used up, while their queues still had requests.
  std::vector<Cqe> unfinished_flushes;
};

class Shadow final : public Ledger {
 public:
  const sim::Queue<Outstanding>& outstanding(QueueId queue) const override;
  hca::QpState state_of(hca::Qpn qpn) const override;

  // Each is null if there is no such queue.
  QpShadow* qp(hca::Qpn qpn);
  CqShadow* cq(hca::Cqn cqn);
  WorkQueueShadow* queue(QueueId id);
  // Where the CQE's request is, which for a receive may be its QP's SRQ.
  WorkQueueShadow* queue_of(const Cqe& cqe);

  sim::NumberMap<hca::Qpn, QpShadow> qps;
  sim::NumberMap<hca::Srqn, SrqShadow> srqs;
  sim::NumberMap<hca::Cqn, CqShadow> cqs;
};

// Such as "the send queue of QP 0x48".
std::string name_of(QueueId queue);

}  // namespace hcasim::checker
