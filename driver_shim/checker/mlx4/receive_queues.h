#pragma once

#include "driver_shim/checker/mlx4/ring.h"

namespace hcasim::mlx4::inspection {

// What an RQ and an SRQ have in common: scatter lists, and a record that counts them.
class ReceiveRing {
 public:
  ReceiveRing(Witness witness, const Ring& ring, host::VirtualAddress record, std::uint32_t sges);

  const Ring& ring() const { return ring_; }
  const Witness& witness() const { return witness_; }
  std::uint32_t count() const { return posted_; }

  void reset() { posted_ = 0; }
  void read(std::uint32_t slot, const verbs::ReceiveRequest& request, checker::Wqe& wqe) const;
  // Counts what the post accepted, and judges the record.
  void posted(const verbs::Post& post);
  void judge_capacity(std::uint32_t promised, std::uint32_t room) const;
  // Before the card first reads the record.
  void judge_start(Rule rule) const;

 private:
  bool is_shared() const { return witness_.queue.kind == QueueKind::shared_receive; }
  std::uint32_t list_offset() const;
  std::uint32_t record() const;

  Witness witness_;
  Ring ring_;
  host::VirtualAddress record_;
  std::uint32_t sges_;
  std::uint32_t posted_ = 0;
};

class ReceiveQueue {
 public:
  ReceiveQueue(checker::Reporter& reporter, const verbs::QpInfo& qp, const Ring& ring);

  void reset();
  void left_reset() const;
  void posted(const verbs::Post& post, std::vector<checker::Wqe>& added);

 private:
  ReceiveRing ring_;
  bool was_reset_ = false;
};

// The card follows the links from slot 0, and the provider adds each freed slot to the end.
class SharedQueue {
 public:
  SharedQueue(checker::Reporter& reporter, const verbs::SrqInfo& srq,
              const verbs::ProgramMemory& memory);

  void posted(const verbs::Post& post, std::vector<checker::Wqe>& added);
  void completed(std::uint32_t slot);
  // The chain must pass through every slot that is not outstanding.
  void judge_free_list(std::size_t outstanding);

 private:
  void report_link(std::uint32_t from, std::uint32_t to, std::string_view fault) const;

  ReceiveRing ring_;
  std::uint32_t head_ = 0;
  // Each slot's posts less its CQEs. A CQE may come before its post has returned.
  std::vector<std::int32_t> uses_;
  bool list_changed_ = true;
};

}  // namespace hcasim::mlx4::inspection
