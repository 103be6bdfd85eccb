#include <algorithm>
#include <utility>

#include "models/hca/stages/completion_stage.h"

// How a CQ is armed, and when it raises its event.
namespace hcasim::hca {

void CompletionStage::arm(DoorbellPage page, Cqn cqn, bool solicited_only,
                          std::optional<std::uint32_t> consumer_index) {
  constexpr std::uint32_t index_mask = 0xff'ffff;
  CompletionQueue* cq = find(page, cqn);
  if (cq == nullptr) return;
  arm(*cq, solicited_only,
      consumer_index ? (cq->counter() - *consumer_index) & index_mask : cq->unread());
}

void CompletionStage::arm_from_record(DoorbellPage page, Cqn cqn) {
  const CompletionQueue* cq = find(page, cqn);
  if (cq == nullptr) return;
  sim::BufferRef record = chip_.simulation.buffers.take();
  const Time arrival = chip_.pcie.read(cq->context.record, record, 0, Formats::arm_record_bytes);
  arm_reads_.push({cqn, std::move(record), arrival});
  wake();
}

void CompletionStage::finish_arm_reads(Time now) {
  for (; !arm_reads_.empty() && arm_reads_.front().arrival <= now; arm_reads_.pop()) {
    const ArmRead& read = arm_reads_.front();
    CompletionQueue* cq = find(read.cqn);
    const std::optional<ArmRequest> request =
        chip_.formats.decode_arm_request(read.record->bytes().first(Formats::arm_record_bytes));
    if (cq != nullptr && request) arm(*cq, request->solicited_only, unread_by(*cq, read.record));
  }
}

// An entry that software had not yet seen when it rang must not be missed.
void CompletionStage::arm(CompletionQueue& cq, bool solicited_only, std::uint32_t unseen) {
  cq.arming = std::max(cq.arming, solicited_only ? Arming::solicited : Arming::any);
  const bool unseen_solicited = cq.last_solicited && cq.produced - *cq.last_solicited <= unseen;
  if (solicited_only ? unseen_solicited : unseen != 0) notify(cq, Turn{chip_.now()});
}

void CompletionStage::announce(CompletionQueue& cq, const Turn& turn) {
  const CqModeration& moderation = cq.context.moderation;
  if (++cq.unannounced >= moderation.count || moderation.period == Time{0}) return notify(cq, turn);
  if (cq.announce_at != never) return;
  cq.announce_at = turn.now + moderation.period;
  announcements_.emplace(cq.announce_at, cq.cqn);
}

void CompletionStage::notify(CompletionQueue& cq, const Turn& turn) {
  announcements_.erase({std::exchange(cq.announce_at, never), cq.cqn});
  cq.unannounced = 0;
  cq.arming = Arming::none;
  core_.raise({cq.context.eq, CompletionEvent{cq.cqn}, turn.work, turn.leg});
}

}  // namespace hcasim::hca
