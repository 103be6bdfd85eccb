#pragma once

#include "driver_shim/checker/mlx4/ring.h"
#include "models/mlx4/layouts/cqe.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4::inspection {

class CompletionQueue {
 public:
  CompletionQueue(checker::Reporter& reporter, const verbs::CqInfo& cq,
                  const verbs::ProgramMemory& memory, std::uint32_t entry_bytes);

  verbs::ContextId context() const { return info_.context; }
  bool has_timestamps() const { return info_.spec.timestamps; }

  void polled(const verbs::Poll& poll, const checker::CqContents& contents) const;
  // With the doorbell that the call rang, if it rang one.
  void armed(const verbs::Arm& arm, const std::optional<CqDoorbell>& doorbell,
             const checker::CqContents& contents) const;
  void cleaned(hca::Qpn qpn, const checker::CqContents& contents) const;
  void resized(const verbs::CqInfo& cq, const checker::CqContents& contents);

 private:
  Cqe read(std::uint32_t counter) const;
  CqDoorbellRecord record() const;
  void report(Flaw flaw, std::uint32_t counter, const Cqe& cqe) const;
  void judge_capacity() const;
  void judge_index(const checker::CqContents& contents, std::string_view after) const;
  bool judge_owner(std::uint32_t counter, const Cqe& cqe, std::string_view after) const;
  void judge_pending(const checker::CqContents& contents, std::string_view after) const;

  Witness witness_;
  verbs::CqInfo info_;
  Ring ring_;
};

}  // namespace hcasim::mlx4::inspection
