#include "driver_shim/checker/mlx4/completion_queue.h"

#include <fmt/format.h>

#include "driver_shim/checker/mlx4/fields.h"
#include "driver_shim/checker/mlx4/store_order.h"

namespace hcasim::mlx4::inspection {
namespace {

using checker::CqContents;

constexpr std::uint32_t consumer_mask = CqDoorbell::consumer_index::max;

std::uint32_t consumed_of(const CqContents& contents) {
  return static_cast<std::uint32_t>(contents.written - contents.pending.size());
}

bool is_consumer_index(std::uint32_t index, const CqContents& contents) {
  return index <= consumer_mask &&
         ((index - consumed_of(contents)) & consumer_mask) <= contents.doubtful;
}

std::optional<Flaw> judge_arm(const verbs::Arm& arm, const CqDoorbell& doorbell,
                              const CqDoorbellRecord& record, const CqContents& contents) {
  using D = CqDoorbell;
  using R = CqDoorbellRecord;
  const auto wrong = [](std::string_view part, std::string_view field, std::uint32_t expected) {
    return Flaw{Rule::cq_arm_invalid, fmt::format("the arm {} has the wrong {}", part, field),
                fmt::format("{}", expected), fmt::format("{}.{}", part, field)};
  };
  const ArmCommand command = arm.solicited_only ? ArmCommand::solicited : ArmCommand::any;
  const std::uint32_t sequence =
      arm.events ? (*arm.events + 1) & D::sequence::max : doorbell.get<D::sequence>();
  const std::uint32_t index = doorbell.get<D::consumer_index>();

  if (doorbell.get<D::cqn>() != arm.cqn) return wrong("doorbell", "cqn", raw(arm.cqn));
  if (doorbell.get<D::command>() != command) return wrong("doorbell", "command", raw(command));
  if (doorbell.get<D::sequence>() != sequence) return wrong("doorbell", "sequence", sequence);
  if (!is_consumer_index(index, contents)) {
    return wrong("doorbell", "index", consumed_of(contents) & consumer_mask);
  }
  if (record.get<R::arm_command>() != command) return wrong("record", "command", raw(command));
  if (record.get<R::arm_sequence>() != sequence) return wrong("record", "sequence", sequence);
  if (record.get<R::arm_index>() != index) return wrong("record", "index", index);
  return std::nullopt;
}

}  // namespace

CompletionQueue::CompletionQueue(checker::Reporter& reporter, const verbs::CqInfo& cq,
                                 const verbs::ProgramMemory& memory, std::uint32_t entry_bytes)
    : witness_{&reporter, verbs::completion_queue(cq.cqn)},
      info_{cq},
      ring_{&memory, cq.spec.buffer, cq.spec.entries, entry_bytes} {
  judge_capacity();
  judge_index({}, "its creation");
}

// A consumed CQE keeps its owner bit, which is what makes it invalid on the next lap.
void CompletionQueue::polled(const verbs::Poll& poll, const CqContents& contents) const {
  if (poll.index_published) judge_index(contents, "a poll");
  if (poll.result <= 0) return;
  if (auto flaw = judge_poll_order(poll, ring_)) witness_.report(std::move(*flaw));
  if (contents.written == contents.pending.size() || contents.pending.size() + 1 >= ring_.entries) {
    return;
  }
  const std::uint32_t last = consumed_of(contents) - 1;
  judge_owner(last, read(last), "a poll");
}

void CompletionQueue::armed(const verbs::Arm& arm, const std::optional<CqDoorbell>& doorbell,
                            const CqContents& contents) const {
  if (!doorbell) {
    witness_.report({Rule::cq_arm_invalid, "the CQ is armed with no doorbell",
                     fmt::format("8 bytes stored at {:#x} in the UAR", CqDoorbell::offset)});
    return;
  }
  const CqDoorbellRecord found = record();
  std::optional<Flaw> flaw = judge_arm(arm, *doorbell, found, contents);
  if (!flaw) flaw = judge_arm_order(arm.trace, info_.spec.doorbell_record);
  if (flaw) witness_.report(std::move(*flaw), std::nullopt, describe_arm(*doorbell, found));
}

void CompletionQueue::cleaned(hca::Qpn qpn, const CqContents& contents) const {
  const auto written = static_cast<std::uint32_t>(contents.written);
  const std::uint32_t left =
      (written - record().get<CqDoorbellRecord::consumer_index>()) & consumer_mask;
  for (std::uint32_t counter = written - left; left <= ring_.entries && counter != written;
       ++counter) {
    const Cqe cqe = read(counter);
    if (cqe.get<Cqe::qpn>() != qpn) continue;
    report({Rule::cq_clean_wrong,
            fmt::format("a CQE of QP {:#x} outlasts the QP's reset or destruction", raw(qpn)),
            "a clean of the CQ once the card has stopped the QP", "cqe.qpn"},
           counter, cqe);
    return;
  }
  judge_index(contents, "a clean");
  judge_pending(contents, "a clean");
}

void CompletionQueue::resized(const verbs::CqInfo& cq, const CqContents& contents) {
  info_ = cq;
  ring_.base = cq.spec.buffer;
  ring_.entries = cq.spec.entries;
  judge_capacity();
  judge_index(contents, "a resize");
  judge_pending(contents, "a resize");
}

// A CQE ends its slot.
Cqe CompletionQueue::read(std::uint32_t counter) const {
  return read_as<Cqe>(*ring_.memory, ring_.address_of(counter) + (ring_.stride - Cqe::size));
}

CqDoorbellRecord CompletionQueue::record() const {
  return read_as<CqDoorbellRecord>(*ring_.memory, info_.spec.doorbell_record);
}

void CompletionQueue::report(Flaw flaw, std::uint32_t counter, const Cqe& cqe) const {
  witness_.report(std::move(flaw), ring_.slot_of(counter), describe_cqe(cqe.bytes));
}

void CompletionQueue::judge_capacity() const {
  if (info_.capacity < ring_.entries) return;
  witness_.report({Rule::queue_geometry_mismatch,
                   fmt::format("a ring of {} slots is said to hold {} completions", ring_.entries,
                               info_.capacity),
                   "one slot left over, for the mark of a resize"});
}

void CompletionQueue::judge_index(const CqContents& contents, std::string_view after) const {
  const std::uint32_t index = ControlWord::from(record().bytes).get<ControlWord::value>();
  if (is_consumer_index(index, contents)) return;
  witness_.report({Rule::cq_consumer_index_wrong,
                   fmt::format("the consumer index is {} after {}", index, after),
                   fmt::format("{}", consumed_of(contents) & consumer_mask)});
}

bool CompletionQueue::judge_owner(std::uint32_t counter, const Cqe& cqe,
                                  std::string_view after) const {
  const bool owner = owner_bit(counter, ring_.entries);
  if (cqe.get<Cqe::owner>() == owner) return true;
  report({Rule::cq_owner_corrupt,
          fmt::format("CQE {} has another lap's owner bit after {}", counter, after),
          fmt::format("{:d}, in a ring of {}", owner, ring_.entries), "cqe.owner"},
         counter, cqe);
  return false;
}

void CompletionQueue::judge_pending(const CqContents& contents, std::string_view after) const {
  if (contents.pending.size() > ring_.entries) return;  // the program let the CQ overrun
  for (std::size_t place = contents.doubtful; place < contents.pending.size(); ++place) {
    const auto counter = static_cast<std::uint32_t>(consumed_of(contents) + place);
    const Cqe found = read(counter);
    if (!judge_owner(counter, found, after)) return;
    Cqe expected = Cqe::from(view(contents.pending[place].bytes));
    expected.set<Cqe::owner>(found.get<Cqe::owner>());
    if (found.bytes == expected.bytes) continue;
    report({Rule::cq_clean_wrong,
            fmt::format("a pending CQE is lost, altered or out of order after {}", after),
            fmt::format("the CQE of QP {:#x} with WQE index {}, as the card wrote it",
                        raw(expected.get<Cqe::qpn>()), expected.get<Cqe::wqe_counter>())},
           counter, found);
    return;
  }
}

}  // namespace hcasim::mlx4::inspection
