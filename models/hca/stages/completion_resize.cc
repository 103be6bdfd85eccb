#include <algorithm>
#include <utility>

#include "models/hca/qp_rules.h"
#include "models/hca/stages/completion_stage.h"

// How a CQ moves to another ring. The producer's count carries on, and counts the marker that
// ends the old ring. Software copies what it has not read, each entry to one place further on.
namespace hcasim::hca {

CqResizeResult CompletionStage::begin_resize(Cqn cqn, const Ring& ring) {
  CompletionQueue* cq = find(cqn);
  if (cq == nullptr || cq->broken) return {CommandStatus::bad_state};
  if (!is_usable(ring)) return {CommandStatus::bad_parameter};
  if (!cq->resize) {
    sim::BufferRef record = chip_.simulation.buffers.take();
    const Time arrival = chip_.pcie.read(cq->context.record, record, 0, Formats::record_bytes);
    cq->resize = Resize{ring, std::move(record), arrival};
  }
  const Resize& resize = *cq->resize;
  if (resize.record_arrival > chip_.now()) return {CommandStatus::again, resize.record_arrival};

  const std::uint32_t unread = chip_.formats.completions_unread(
      resize.record->bytes().first(Formats::record_bytes), cq->produced);
  if (unread >= std::min(ring.entries, cq->context.ring.entries)) {
    cancel_resize(cqn);
    return {CommandStatus::too_small};
  }
  cq->consumed = cq->produced - unread;
  cq->record.reset();
  return {CommandStatus::ok, chip_.now(), cq->produced + 1};
}

CqResizeResult CompletionStage::commit_resize(Cqn cqn) {
  CompletionQueue* cq = find(cqn);
  if (cq == nullptr || !cq->resize) return {CommandStatus::bad_state};
  Turn turn{chip_.now()};
  Ring& ring = cq->context.ring;
  const SlotRun slot = core_.translations.locate(turn, ring, cq->produced);
  if (slot.progress == Progress::stalled) return {CommandStatus::again, turn.retry_at};
  const Ring new_ring = cq->resize->ring;
  cancel_resize(cqn);
  if (slot.progress == Progress::refused) return {CommandStatus::bad_state};

  sim::BufferRef marker = chip_.simulation.buffers.take();
  chip_.formats.encode_resize_marker(cq->context, cq->produced, marker->bytes().first(ring.stride));
  const Time landed = chip_.pcie.write(slot.address, std::move(marker), 0, ring.stride);
  ring = new_ring;
  core_.translations.drop(ring);
  ++cq->produced;
  ++cq->consumed;
  if (cq->last_solicited) ++*cq->last_solicited;
  return {CommandStatus::ok, landed, cq->produced};
}

void CompletionStage::cancel_resize(Cqn cqn) {
  if (CompletionQueue* cq = find(cqn)) cq->resize.reset();
  waits_for_resize_ = false;
  wake();
}

}  // namespace hcasim::hca
