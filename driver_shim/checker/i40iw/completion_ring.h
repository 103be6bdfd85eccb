#pragma once

#include "driver_shim/checker/i40iw/wqe_format.h"
#include "driver_shim/checker/inspector.h"
#include "models/i40iw/layouts/cqe.h"
#include "models/i40iw/layouts/registers.h"

namespace hcasim::i40iw::inspection {

// Judges what a provider does to a CQ's ring and shadow area.
class CompletionRing {
 public:
  CompletionRing(checker::Reporter& reporter, const verbs::ProgramMemory& memory,
                 const verbs::CqInfo& cq);

  host::VirtualAddress shadow_address() const;

  void created() const;
  void rung() { ++doorbells_; }
  void armed(const verbs::Arm& arm);
  void polled(const verbs::Poll& poll, const checker::CqContents& contents) const;
  void cleaned(hca::Qpn qpn, const checker::CqContents& contents) const;

 private:
  enum class Armed : std::uint8_t { no, for_solicited, for_any };

  std::uint32_t slot_of(std::uint64_t position) const;
  Cqe read(std::uint64_t position) const;
  CqShadow shadow() const;

  // How many CQEs the published index says have been consumed, if that can be so.
  std::optional<std::uint64_t> check_index(const checker::CqContents& contents) const;
  bool check_owner(const Cqe& cqe, std::uint64_t position) const;
  void check_cleaned(hca::Qpn qpn, const checker::Cqe& pending, std::uint64_t position) const;
  void check_arm_word(bool solicited_only) const;
  void report_shadow(const Flaw& flaw) const;
  void report_cqe(const Flaw& flaw, std::uint64_t position) const;

  checker::Reporter& reporter_;
  const verbs::ProgramMemory& memory_;
  verbs::CqInfo cq_;
  std::uint32_t doorbells_ = 0;
  std::uint32_t doorbells_judged_ = 0;
  Armed armed_ = Armed::no;  // as far as the provider can know
  std::optional<std::uint32_t> events_;
};

}  // namespace hcasim::i40iw::inspection
