#pragma once

#include <vector>

#include "driver_shim/checker/i40iw/store_order.h"
#include "driver_shim/checker/inspector.h"

namespace hcasim::i40iw::inspection {

// Follows the producer of a send or a receive ring. Positions count slots over all laps: quanta
// of a send ring, and whole WQEs of a receive ring.
class WorkRing {
 public:
  WorkRing(const checker::Surroundings& surroundings, const verbs::ProgramMemory& memory,
           checker::QueueId queue, host::VirtualAddress start, verbs::RingShape shape);

  // The ring should be as new. A slot that is ready breaks `rule`.
  void start(checker::Rule rule);
  void take(const verbs::Post& post, std::vector<checker::Wqe>& added);

  // Of the WQE that was last put in this slot.
  std::optional<std::uint32_t> length_at(std::uint32_t slot) const;
  // About the newest WQE.
  void report(const Flaw& flaw) const { report(flaw, newest_); }

 private:
  struct Seen {
    WqeHeader header;
    std::uint32_t length = 0;
  };

  bool is_send() const { return queue_.kind == checker::QueueKind::send; }
  std::uint32_t slot_of(std::uint64_t position) const;
  host::VirtualAddress address_of(std::uint64_t position) const;
  WqeBytes read(std::uint64_t position) const;
  bool is_ready(const WqeBytes& bytes, std::uint64_t position) const;
  bool is_padding(const WqeBytes& bytes, std::uint64_t position) const;

  WqeBytes find_next(const verbs::Trace& trace, bool wants_padding);
  bool skip_hole();
  void report_unready() const;
  checker::Wqe take_one(const WqeBytes& bytes, const verbs::Trace& trace);
  void check_fences(const verbs::SendRequest& request, const verbs::SendRequest& says) const;
  void check_publication(const verbs::Trace& trace, std::uint32_t bytes) const;
  void check_beyond(const verbs::Post& post, std::vector<checker::Wqe>& added);
  void check_unchanged(std::uint32_t slot) const;
  void report(const Flaw& flaw, std::uint64_t position) const;

  checker::Surroundings surroundings_;
  const verbs::ProgramMemory& memory_;
  checker::QueueId queue_;
  host::VirtualAddress start_;
  verbs::RingShape shape_;
  std::uint64_t head_ = 0;
  std::uint64_t newest_ = 0;
  bool refused_ = false;  // a request has been, since the last one that was accepted
  std::vector<Seen> seen_;
};

}  // namespace hcasim::i40iw::inspection
