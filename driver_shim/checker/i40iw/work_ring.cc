#include "driver_shim/checker/i40iw/work_ring.h"

#include <fmt/format.h>

#include "driver_shim/checker/i40iw/fields.h"
#include "driver_shim/checker/i40iw/meaning.h"
#include "models/i40iw/layouts/registers.h"

namespace hcasim::i40iw::inspection {
namespace {

using checker::Rule;
using hca::Opcode;

// Older providers pad to the end of a 128-byte block, so none skips more slots than this.
constexpr std::uint32_t longest_gap = 4;

bool looks_like_padding(const verbs::SendRequest& request) {
  return request.opcode == Opcode::nop && !request.signaled && !request.fence &&
         !request.local_fence.value_or(false);
}

}  // namespace

WorkRing::WorkRing(const checker::Surroundings& surroundings, const verbs::ProgramMemory& memory,
                   checker::QueueId queue, host::VirtualAddress start, verbs::RingShape shape)
    : surroundings_{surroundings},
      memory_{memory},
      queue_{queue},
      start_{start},
      shape_{shape},
      seen_(shape.entries()) {}

// The first quantum of a send ring is the driver's.
void WorkRing::start(Rule rule) {
  head_ = newest_ = is_send() ? 1 : 0;
  refused_ = false;
  std::vector<std::uint8_t> ring(shape_.bytes());
  memory_.read(start_, ring);
  for (std::uint64_t slot = head_; slot < shape_.entries(); ++slot) {
    const auto header = WqeHeader::from(ConstBytes{ring}.subspan(slot * shape_.stride()));
    if (!header.get<WqeHeader::valid>()) continue;
    report({rule, "header.valid", "a slot is ready before anything has been posted", "0"}, slot);
    return;
  }
}

void WorkRing::take(const verbs::Post& post, std::vector<checker::Wqe>& added) {
  const auto& outstanding = surroundings_.ledger.outstanding(queue_);
  if (!outstanding.empty()) {
    check_unchanged(outstanding.front().slot);
    check_unchanged(outstanding[outstanding.size() - 1].slot);
  }
  for (std::size_t n = 0; n < std::min(post.accepted(), post.length()); ++n) {
    const verbs::SendRequest* request = n < post.sends.size() ? &post.sends[n] : nullptr;
    const WqeBytes bytes =
        find_next(post.trace, request != nullptr && looks_like_padding(*request));
    added.push_back(take_one(bytes, post.trace));
    if (request != nullptr && added.back().readable) check_fences(*request, added.back().says);
    refused_ = false;
  }
  if (is_send() && post.accepted() != 0) {
    const Area newest{address_of(newest_), quantum_bytes};
    const auto flaw = flaw_in_ringing(post.trace, newest, SendDoorbell::offset - doorbell_page);
    if (flaw) report(*flaw);
  }
  refused_ = refused_ || post.result != 0;
  check_beyond(post, added);
}

// Leaves the head at the WQE of the next request.
WqeBytes WorkRing::find_next(const verbs::Trace& trace, bool wants_padding) {
  WqeBytes bytes = read(head_);
  if (!is_ready(bytes, head_) && skip_hole()) bytes = read(head_);
  for (std::uint32_t n = 0; n < longest_gap && !wants_padding && is_padding(bytes, head_); ++n) {
    check_publication(trace, quantum_bytes);
    bytes = read(++head_);
  }
  return bytes;
}

bool WorkRing::skip_hole() {
  // What follows a hole in the same 64 bytes may be the second half of a WQE, which has no valid
  // bit. A refusal is the evidence that it is not.
  const bool may_be_half = is_send() && head_ % max_send_quanta == 0 &&
                           quanta_of_send(WqeHeader::from(read(head_))) == max_send_quanta;
  for (std::uint32_t gap = may_be_half && !refused_ ? 2 : 1; gap <= longest_gap; ++gap) {
    if (!is_ready(read(head_ + gap), head_ + gap)) continue;
    report({refused_ ? Rule::rejected_wr_side_effect : Rule::wqe_owner_wrong, "header.valid",
            fmt::format("{} is not ready though slot {} is, so the card stops here",
                        refused_ ? "a refused request has used up this slot, which" : "this slot",
                        slot_of(head_ + gap)),
            "the next request's WQE, ready for this lap"},
           head_);
    if (refused_) head_ += gap;
    return refused_;
  }
  report_unready();
  return false;
}

void WorkRing::report_unready() const {
  for (std::uint32_t stride = quantum_bytes; stride < shape_.stride(); stride *= 2) {
    WqeHeader header;
    memory_.read(start_ + std::uint64_t{slot_of(head_)} * stride, header.bytes);
    if (head_ != 1 || !header.get<WqeHeader::valid>() || flaw_in_receive(header)) continue;
    report({Rule::queue_geometry_mismatch, "header.valid",
            fmt::format("receives are written {} bytes apart", stride),
            fmt::format("a stride of {}", shape_.stride())},
           head_);
    return;
  }
  report({Rule::wqe_owner_wrong, "header.valid", "the WQE of an accepted request is not ready",
          fmt::format("{:d} on lap {}", polarity(head_, shape_.entries()),
                      head_ / shape_.entries() + 1)},
         head_);
}

checker::Wqe WorkRing::take_one(const WqeBytes& bytes, const verbs::Trace& trace) {
  const auto header = WqeHeader::from(bytes);
  const std::uint32_t slot = slot_of(head_);
  checker::Wqe wqe = is_send() ? meaning_of_send(bytes, slot) : meaning_of_receive(bytes, slot);
  wqe.readable = is_ready(bytes, head_);
  if (wqe.readable) {
    const auto flaw = is_send() ? flaw_in_send(header, slot) : flaw_in_receive(header);
    if (flaw) report(*flaw, head_);
    wqe.readable = !flaw;
    check_publication(trace, static_cast<std::uint32_t>(wqe.bytes.size()));
  }
  seen_[slot] = {header, static_cast<std::uint32_t>(verbs::total_length(wqe.says.local))};
  newest_ = head_;
  head_ += is_send() ? quanta_of_send(header) : 1;
  return wqe;
}

// Linux's driver sets the local fence on every fast registration, and on a fenced invalidation,
// which must wait for the Sends and Writes that use the key as well as for the Reads.
void WorkRing::check_fences(const verbs::SendRequest& request,
                            const verbs::SendRequest& says) const {
  const bool fenced = says.local_fence.value_or(false);
  if (request.local_fence) {
    if (*request.local_fence == fenced) return;
    report({Rule::wr_flags_mismatch, "header.local_fence", "the local fence is not the request's",
            fenced ? "0" : "1"});
  } else if (!fenced && says.opcode == Opcode::fast_reg) {
    report({Rule::key_op_unordered, "header.local_fence",
            "a fast registration does not wait for earlier requests", "1"});
  } else if (!fenced && says.opcode == Opcode::local_inv && request.fence) {
    report({Rule::key_op_unordered, "header.local_fence",
            "a fenced invalidation waits only for Reads, and not for earlier Sends and Writes",
            "1"});
  }
}

void WorkRing::check_publication(const verbs::Trace& trace, std::uint32_t bytes) const {
  const bool valid = polarity(head_, shape_.entries());
  if (const auto flaw = flaw_in_publication(trace, {address_of(head_), bytes}, valid)) {
    report(*flaw, head_);
  }
}

// The card goes on until it finds a slot that is not ready.
void WorkRing::check_beyond(const verbs::Post& post, std::vector<checker::Wqe>& added) {
  WqeBytes bytes = read(head_);
  for (std::uint32_t n = 0; n < longest_gap && is_padding(bytes, head_); ++n) {
    if (post.result != 0) {
      report({Rule::rejected_wr_side_effect, "header.valid",
              "a refused request has used up a slot with its padding", "a slot that is not ready"},
             head_);
    }
    bytes = read(++head_);
  }
  if (!is_ready(bytes, head_)) return;
  if (post.result != 0) {
    added.push_back(take_one(bytes, {}));
    return;
  }
  report({Rule::wqe_owner_wrong, "header.valid", "the slot after the last WQE is ready",
          fmt::format("{:d}, until a request is posted there", !polarity(head_, shape_.entries()))},
         head_);
}

void WorkRing::check_unchanged(std::uint32_t slot) const {
  if (WqeHeader::from(read(slot)).bytes == seen_[slot_of(slot)].header.bytes) return;
  report({Rule::wq_overrun, "", "a WQE is rewritten before its request has completed",
          "what was posted there"},
         slot);
}

std::optional<std::uint32_t> WorkRing::length_at(std::uint32_t slot) const {
  const Seen& seen = seen_[slot_of(slot)];
  if (seen.length == 0) return std::nullopt;
  return seen.length;
}

std::uint32_t WorkRing::slot_of(std::uint64_t position) const {
  return static_cast<std::uint32_t>(position % shape_.entries());
}

host::VirtualAddress WorkRing::address_of(std::uint64_t position) const {
  return start_ + std::uint64_t{slot_of(position)} * shape_.stride();
}

// Another ring or the shadow area follows the last slot, so this stays in the QP's buffer.
WqeBytes WorkRing::read(std::uint64_t position) const {
  WqeBytes bytes{};
  memory_.read(address_of(position), bytes);
  return bytes;
}

bool WorkRing::is_ready(const WqeBytes& bytes, std::uint64_t position) const {
  return WqeHeader::from(bytes).get<WqeHeader::valid>() == polarity(position, shape_.entries());
}

bool WorkRing::is_padding(const WqeBytes& bytes, std::uint64_t position) const {
  return is_send() && is_ready(bytes, position) && WqeHeader::from(bytes).is_padding();
}

void WorkRing::report(const Flaw& flaw, std::uint64_t position) const {
  const WqeBytes bytes = read(position);
  surroundings_.reporter.report(
      {flaw.rule, queue_, slot_of(position), flaw.message, flaw.expected,
       checker::marked(is_send() ? send_fields(bytes) : receive_fields(bytes), flaw.field)});
}

}  // namespace hcasim::i40iw::inspection
