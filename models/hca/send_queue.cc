#include "models/hca/send_queue.h"

#include <algorithm>
#include <utility>

namespace hcasim::hca {

SendRequest* SendQueue::find(std::uint32_t counter) {
  if (requests.empty()) return nullptr;
  const std::uint32_t index = counter - requests.front().counter;
  return index < requests.size() ? &requests[index] : nullptr;
}

SendRequest* SendQueue::oldest_unfinished() {
  for (std::size_t index = 0; index < started; ++index) {
    if (!requests[index].finished) return &requests[index];
  }
  return nullptr;
}

Hold SendQueue::hold_on(const SendWqe& wqe, const QpContext& context,
                        StrongOrdering ordering) const {
  // A later request may carry the new key, or rely on the old one being dead.
  if (key_operation_unfinished) return Hold::key_operation;
  if (wqe.fence && reads_unfinished != 0) return Hold::fence;
  if (wqe.local_fence && unfinished != 0) return Hold::fence;
  if (wqe.strongly_ordered &&
      (ordering == StrongOrdering::acknowledged ? unfinished : packets_queued) != 0) {
    return Hold::strong_ordering;
  }
  if (is_read_or_atomic(wqe.opcode) && reads_unfinished >= std::max(1U, context.initiator_depth)) {
    return Hold::read_limit;
  }
  return Hold::none;
}

void SendQueue::start() {
  const Opcode opcode = requests[started++].wqe.opcode;
  ++unfinished;
  if (is_read_or_atomic(opcode)) ++reads_unfinished;
  if (is_key_operation(opcode)) key_operation_unfinished = true;
}

void SendQueue::finish(SendRequest& request, Status status) {
  request.finished = true;
  request.status = status;
  if (status != Status::success) failed = true;
  --unfinished;
  if (is_read_or_atomic(request.wqe.opcode)) --reads_unfinished;
  if (is_key_operation(request.wqe.opcode)) key_operation_unfinished = false;
}

void SendQueue::retire() {
  if (started > 0) {
    if (!requests.front().finished) finish(requests.front(), Status::wr_flush_err);
    --started;
  }
  if (next > 0) --next;
  requests.pop();
  if (requests.empty()) address_vector = {};
}

SendPlace SendQueue::place() const {
  if (chains.empty()) return {position};
  return {chains.front().next.slot, chains.front().next};
}

SendRequest& SendQueue::add(SendWqe&& wqe, const Ring& ring) {
  requests.push({.wqe = std::move(wqe), .counter = fetched++, .position = place().position});
  SendRequest& request = requests.back();
  position += request.wqe.slots;
  if (!chains.empty()) {
    Chain& chain = chains.front();
    request.doorbell = chain.number;
    const bool is_last = chain.left && --*chain.left == 0;
    if (is_last || !request.wqe.next) {
      chains.pop();
    } else {
      chain.next = *request.wqe.next;
      chain.next.slot = ring.slot_of(chain.next.slot);
    }
  }
  fetch_whole_slot = false;
  stale_fetches = 0;
  return request;
}

void SendQueue::discard() {
  while (!requests.empty()) retire();
  chains.clear();
}

}  // namespace hcasim::hca
