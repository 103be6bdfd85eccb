#include <algorithm>
#include <utility>

#include "models/hca/qp_rules.h"
#include "models/hca/stages/completion_stage.h"

// How a CQ moves to another ring. The producer's count carries on, and counts the marker that
// ends the old ring. Software copies what it has not read, each entry to one place further on.
// Where there is no marker, each entry keeps its count.
namespace hcasim::hca {

CqResizeResult CompletionStage::begin_resize(Cqn cqn, const Ring& ring) {
  CompletionQueue* cq = find(cqn);
  if (cq == nullptr || cq->broken) return {CommandStatus::bad_state};
  if (!is_usable(ring)) return {CommandStatus::bad_parameter};
  if (!cq->resize) {
    cq->resize = Resize{ring};
    if (reads_records()) {
      cq->resize->record = chip_.simulation.buffers.take();
      cq->resize->record_arrival =
          chip_.pcie.read(cq->context.record, cq->resize->record, 0, Formats::record_bytes);
    }
  }
  const Resize& resize = *cq->resize;
  if (resize.record_arrival > chip_.now()) return {CommandStatus::again, resize.record_arrival};

  const std::uint32_t unread = resize.record ? unread_by(*cq, resize.record) : cq->unread();
  if (unread >= std::min(ring.entries, cq->context.ring.entries)) {
    cancel_resize(cqn);
    return {CommandStatus::too_small};
  }
  cq->consumed = cq->produced - unread;
  cq->record.reset();
  return {CommandStatus::ok, chip_.now(), cq->counter() + (chip_.traits().marks_cq_resize ? 1 : 0)};
}

CqResizeResult CompletionStage::commit_resize(Cqn cqn) {
  CompletionQueue* cq = find(cqn);
  if (cq == nullptr || !cq->resize) return {CommandStatus::bad_state};
  if (!chip_.traits().marks_cq_resize) return switch_rings(*cq);
  Turn turn{chip_.now()};
  Ring& ring = cq->context.ring;
  const SlotRun slot = core_.mover.locate(turn, ring, cq->counter());
  if (slot.progress == Progress::stalled) return {CommandStatus::again, turn.retry_at};
  const Ring new_ring = cq->resize->ring;
  cancel_resize(cqn);
  if (slot.progress == Progress::refused) return {CommandStatus::bad_state};

  sim::BufferRef marker = chip_.simulation.buffers.take();
  chip_.formats.encode_resize_marker(cq->context, cq->counter(),
                                     marker->bytes().first(ring.stride));
  const Time landed = chip_.pcie.write(slot.address, std::move(marker), 0, ring.stride);
  ring = new_ring;
  core_.translations.drop(ring);
  ++cq->produced;
  ++cq->consumed;
  if (cq->last_solicited) ++*cq->last_solicited;
  return {CommandStatus::ok, landed, cq->counter()};
}

// A card that is told only of increments keeps its counts modulo the ring's size.
CqResizeResult CompletionStage::switch_rings(CompletionQueue& cq) {
  if (!reads_records()) {
    const std::uint64_t whole_laps = cq.produced - cq.context.ring.slot_of(cq.counter());
    cq.produced -= whole_laps;
    cq.consumed -= whole_laps;
    if (cq.last_solicited) *cq.last_solicited -= whole_laps;
  }
  cq.context.ring = cq.resize->ring;
  core_.translations.drop(cq.context.ring);
  cancel_resize(cq.cqn);
  // The CQEs that are on their way to the old ring must be there before software copies it.
  const Time landed = std::max(chip_.now(), chip_.pcie.writes_sent_at() + chip_.pcie.latency());
  return {CommandStatus::ok, landed, cq.counter()};
}

void CompletionStage::cancel_resize(Cqn cqn) {
  if (CompletionQueue* cq = find(cqn)) cq->resize.reset();
  waits_for_resize_ = false;
  wake();
}

}  // namespace hcasim::hca
