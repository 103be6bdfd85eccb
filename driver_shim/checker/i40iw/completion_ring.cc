#include "driver_shim/checker/i40iw/completion_ring.h"

#include <fmt/format.h>

#include "driver_shim/checker/i40iw/fields.h"
#include "driver_shim/checker/i40iw/store_order.h"
#include "driver_shim/i40iw/geometry.h"

namespace hcasim::i40iw::inspection {
namespace {

using checker::Rule;

// A provider may rewrite a flush's code and index as it draws completions from it, and the entry
// of a QP that has gone has no context.
Cqe without_rewrites(Cqe cqe, const checker::Cqe& pending) {
  if (pending.flushes_rest) {
    cqe.set<Cqe::minor_error>(FlushCode::flushed);
    cqe.set<Cqe::wqe_index>(0);
  }
  if (pending.silent) cqe.set<Cqe::context>(0);
  return cqe;
}

}  // namespace

CompletionRing::CompletionRing(checker::Reporter& reporter, const verbs::ProgramMemory& memory,
                               const verbs::CqInfo& cq)
    : reporter_{reporter}, memory_{memory}, cq_{cq} {}

host::VirtualAddress CompletionRing::shadow_address() const {
  return cq_.spec.buffer + shadow_offset(cq_.spec);
}

void CompletionRing::created() const {
  if (cq_.capacity >= cq_.spec.entries) {
    report_shadow({Rule::queue_geometry_mismatch, "",
                   fmt::format("a ring of {} entries is said to hold {} CQEs", cq_.spec.entries,
                               cq_.capacity),
                   "one entry more than the capacity, since one stays empty"});
  }
  check_index({});
  std::vector<std::uint8_t> ring(std::size_t{cq_.spec.entries} * Cqe::size);
  memory_.read(cq_.spec.buffer, ring);
  for (std::size_t slot = 0; slot < cq_.spec.entries; ++slot) {
    if (!Cqe::from(ConstBytes{ring}.subspan(slot * Cqe::size)).get<Cqe::valid>()) continue;
    report_cqe({Rule::cq_owner_corrupt, "valid", "an entry of a new CQ is valid", "0"}, slot);
    return;
  }
}

// A provider need not ring for what the CQ is armed for already. libirdma then rings once it has
// been given the event.
void CompletionRing::armed(const verbs::Arm& arm) {
  if (arm.events != events_) armed_ = Armed::no;
  events_ = arm.events;
  const Armed wanted = arm.solicited_only ? Armed::for_solicited : Armed::for_any;
  if (doorbells_ != doorbells_judged_) {
    check_arm_word(arm.solicited_only);
  } else if (armed_ < wanted) {
    report_shadow({Rule::cq_arm_invalid, "", "the CQ's doorbell is not rung",
                   fmt::format("{:#x} in the CQ doorbell", raw(cq_.cqn))});
  }
  doorbells_judged_ = doorbells_;
  armed_ = std::max(armed_, wanted);

  const Area word{shadow_address(), CqShadow::size};
  if (const auto flaw = flaw_in_ringing(arm.trace, word, CqDoorbell::offset - doorbell_page)) {
    report_shadow(*flaw);
  }
}

void CompletionRing::check_arm_word(bool solicited_only) const {
  const CqShadow word = shadow();
  const bool any = word.get<CqShadow::arm_any>();
  const auto sequence = doorbells_ & CqShadow::arm_sequence::max;
  if (!solicited_only && !any) {
    report_shadow(
        {Rule::cq_arm_invalid, "shadow.arm_any", "the CQ is not armed for every completion", "1"});
  } else if (solicited_only && any && armed_ != Armed::for_any) {
    report_shadow(
        {Rule::cq_arm_invalid, "shadow.arm_any",
         "the CQ is armed for every completion, though only solicited ones were asked for", "0"});
  } else if (!any && !word.get<CqShadow::arm_solicited>()) {
    report_shadow({Rule::cq_arm_invalid, "shadow.arm_solicited", "the CQ is not armed", "1"});
  } else if (word.get<CqShadow::arm_sequence>() != sequence) {
    report_shadow({Rule::cq_arm_invalid, "shadow.arm_sequence",
                   "the sequence number does not count the doorbells", fmt::to_string(sequence)});
  }
}

void CompletionRing::polled(const verbs::Poll& poll, const checker::CqContents& contents) const {
  const auto consumed = poll.index_published ? check_index(contents) : std::nullopt;
  if (!consumed || *consumed == 0 || poll.result <= 0) return;
  const std::uint64_t last = *consumed - 1;
  if (contents.written <= last + cq_.spec.entries) check_owner(read(last), last);

  const Area ring{cq_.spec.buffer, std::uint64_t{cq_.spec.entries} * Cqe::size};
  if (const auto flaw = flaw_in_reading(poll, ring)) report_cqe(*flaw, last);
}

void CompletionRing::cleaned(hca::Qpn qpn, const checker::CqContents& contents) const {
  const std::optional<std::uint64_t> consumed = check_index(contents);
  if (!consumed) return;
  std::uint64_t position = contents.written - contents.pending.size();
  for (const checker::Cqe& pending : contents.pending) {
    if (position >= *consumed) check_cleaned(qpn, pending, position);
    ++position;
  }
}

void CompletionRing::check_cleaned(hca::Qpn qpn, const checker::Cqe& pending,
                                   std::uint64_t position) const {
  const Cqe written = Cqe::from({pending.bytes.data(), pending.bytes.size()});
  const Cqe now = read(position);
  if (!check_owner(now, position)) return;
  if (written.get<Cqe::qpn>() == qpn) {
    if (now.get<Cqe::context>() == 0) return;
    report_cqe({Rule::cq_clean_wrong, "context",
                fmt::format("a CQE of QP {:#x} is still live after its clean", raw(qpn)), "0"},
               position);
  } else if (without_rewrites(now, pending).bytes != without_rewrites(written, pending).bytes) {
    report_cqe({Rule::cq_clean_wrong, now.get<Cqe::context>() == 0 ? "context" : "",
                fmt::format("the clean of QP {:#x} has changed a CQE of another", raw(qpn)),
                "the CQE as the card wrote it"},
               position);
  }
}

std::optional<std::uint64_t> CompletionRing::check_index(
    const checker::CqContents& contents) const {
  const std::uint32_t entries = cq_.spec.entries;
  const std::uint64_t least = contents.written - contents.pending.size();
  const std::uint32_t index = shadow().get<CqShadow::consumer_index>();
  const std::uint32_t ahead = slot_of(std::uint64_t{index} + entries - slot_of(least));
  if (index < entries && ahead <= contents.doubtful) return least + ahead;
  report_shadow({Rule::cq_consumer_index_wrong, "shadow.consumer_index",
                 fmt::format("the consumer index is {} when {} CQEs of a ring of {} are consumed",
                             index, least, entries),
                 fmt::to_string(slot_of(least))});
  return std::nullopt;
}

bool CompletionRing::check_owner(const Cqe& cqe, std::uint64_t position) const {
  const bool valid = polarity(position, cq_.spec.entries);
  if (cqe.get<Cqe::valid>() == valid) return true;
  report_cqe({Rule::cq_owner_corrupt, "valid",
              "software has flipped a CQE's valid bit, which makes it new on the next lap",
              valid ? "1" : "0"},
             position);
  return false;
}

std::uint32_t CompletionRing::slot_of(std::uint64_t position) const {
  return static_cast<std::uint32_t>(position % cq_.spec.entries);
}

Cqe CompletionRing::read(std::uint64_t position) const {
  Cqe cqe;
  memory_.read(cq_.spec.buffer + std::uint64_t{slot_of(position)} * Cqe::size, cqe.bytes);
  return cqe;
}

CqShadow CompletionRing::shadow() const {
  CqShadow area;
  memory_.read(shadow_address(), area.bytes);
  return area;
}

void CompletionRing::report_shadow(const Flaw& flaw) const {
  reporter_.report({flaw.rule, verbs::completion_queue(cq_.cqn), std::nullopt, flaw.message,
                    flaw.expected, checker::marked(cq_shadow_fields(shadow().bytes), flaw.field)});
}

void CompletionRing::report_cqe(const Flaw& flaw, std::uint64_t position) const {
  reporter_.report({flaw.rule, verbs::completion_queue(cq_.cqn), slot_of(position), flaw.message,
                    flaw.expected, checker::marked(cqe_fields(read(position).bytes), flaw.field)});
}

}  // namespace hcasim::i40iw::inspection
