#include "driver_shim/checker/mlx4/receive_queues.h"

#include <fmt/format.h>

#include <bit>
#include <utility>

#include "driver_shim/checker/mlx4/fields.h"
#include "driver_shim/checker/mlx4/meaning.h"
#include "driver_shim/checker/mlx4/store_order.h"

namespace hcasim::mlx4::inspection {
namespace {

constexpr std::uint32_t posted_mask = ReceiveDoorbellRecord::posted::max;

std::uint32_t link_in(ConstBytes slot) {
  return SrqLinkSegment::from(slot).get<SrqLinkSegment::next_index>();
}

Rule rule_for_record(const verbs::Post& post, std::uint32_t advance) {
  if (advance == 0 && post.accepted() != 0) return Rule::doorbell_missing;
  if (advance > posted_mask / 2) return Rule::doorbell_record_invalid;
  if (post.result != 0 && advance > post.accepted()) return Rule::rejected_wr_side_effect;
  return Rule::doorbell_count_wrong;
}

}  // namespace

ReceiveRing::ReceiveRing(Witness witness, const Ring& ring, host::VirtualAddress record,
                         std::uint32_t sges)
    : witness_{witness}, ring_{ring}, record_{record}, sges_{sges} {}

// An RQ's slots may be wider than their lists, to take inline receives.
void ReceiveRing::read(std::uint32_t slot, const verbs::ReceiveRequest& request,
                       checker::Wqe& wqe) const {
  wqe.slot = slot;
  wqe.bytes = ring_.read(slot);
  ConstBytes list = view(wqe.bytes).subspan(list_offset());
  if (!is_shared()) {
    list = list.first(std::min(list.size(), std::size_t{std::bit_ceil(sges_)} * DataSegment::size));
  }
  wqe.says.local = scatter_list_in(list);
  const std::size_t count = request.local.size();
  if (wqe.says.local.size() <= count) return;

  wqe.says.local.resize(count);
  witness_.report(
      {Rule::recv_list_unterminated,
       fmt::format("entry {} of the scatter list was not posted, and does not end it", count),
       fmt::format("the lkey {:#x}", raw(DataSegment::end_of_list)),
       fmt::format("data[{}].lkey", count)},
      slot, (is_shared() ? describe_shared_receive : describe_receive)(view(wqe.bytes)));
}

void ReceiveRing::posted(const verbs::Post& post) {
  const std::uint32_t before = posted_;
  posted_ += static_cast<std::uint32_t>(post.accepted());
  const std::uint32_t found = record();
  if (found != (posted_ & posted_mask)) {
    witness_.report({rule_for_record(post, (found - before) & posted_mask),
                     fmt::format("the doorbell record is {} after a post that accepted {}", found,
                                 post.accepted()),
                     fmt::format("{}", posted_ & posted_mask)});
  }
  if (post.accepted() == 0) return;
  if (auto flaw = judge_receive_order(post.trace, ring_, record_))
    witness_.report(std::move(*flaw));
}

void ReceiveRing::judge_capacity(std::uint32_t promised, std::uint32_t room) const {
  const std::uint32_t entries = (ring_.stride - list_offset()) / DataSegment::size;
  if (promised <= room && sges_ <= entries) return;
  witness_.report(
      {Rule::queue_geometry_mismatch,
       fmt::format("the queue is said to hold {} receives of {} entries", promised, sges_),
       fmt::format("at most {} of {}, as the card was told", room, entries)});
}

void ReceiveRing::judge_start(Rule rule) const {
  const std::uint32_t found = record();
  if (found == (posted_ & posted_mask)) return;
  witness_.report({rule, fmt::format("the queue starts with {} in its doorbell record", found),
                   fmt::format("{}", posted_ & posted_mask)});
}

std::uint32_t ReceiveRing::list_offset() const { return is_shared() ? SrqLinkSegment::size : 0; }

std::uint32_t ReceiveRing::record() const {
  return read_as<ControlWord>(*ring_.memory, record_).get<ControlWord::value>();
}

ReceiveQueue::ReceiveQueue(checker::Reporter& reporter, const verbs::QpInfo& qp, const Ring& ring)
    : ring_{{&reporter, verbs::receive_queue(qp.qpn)},
            ring,
            qp.spec.doorbell_record,
            qp.capacity.receive_sges} {
  ring_.judge_capacity(qp.capacity.receive_requests, ring.entries);
}

void ReceiveQueue::reset() {
  ring_.reset();
  was_reset_ = true;
}

void ReceiveQueue::left_reset() const {
  ring_.judge_start(was_reset_ ? Rule::stale_after_reset : Rule::doorbell_record_invalid);
}

void ReceiveQueue::posted(const verbs::Post& post, std::vector<checker::Wqe>& added) {
  std::uint32_t counter = ring_.count();
  for (const verbs::ReceiveRequest& request : post.receives.first(post.accepted())) {
    ring_.read(ring_.ring().slot_of(counter++), request, added.emplace_back());
  }
  ring_.posted(post);
}

SharedQueue::SharedQueue(checker::Reporter& reporter, const verbs::SrqInfo& srq,
                         const verbs::ProgramMemory& memory)
    : ring_{{&reporter, verbs::shared_queue(srq.srqn)},
            {&memory, srq.spec.buffer, srq.spec.ring.entries(), srq.spec.ring.stride()},
            srq.spec.doorbell_record,
            srq.sges},
      uses_(srq.spec.ring.entries()) {
  ring_.judge_capacity(srq.capacity, srq.spec.ring.entries() - 1);
  ring_.judge_start(Rule::doorbell_record_invalid);
  judge_free_list(0);
}

// The card reads a WQE's link as it takes the WQE, so the link must be good by then.
void SharedQueue::posted(const verbs::Post& post, std::vector<checker::Wqe>& added) {
  for (const verbs::ReceiveRequest& request : post.receives.first(post.accepted())) {
    ring_.read(head_, request, added.emplace_back());
    ++uses_[head_];
    const std::uint32_t next = link_in(view(added.back().bytes));
    if (next >= uses_.size()) {
      report_link(head_, next, "outside the ring");
    } else if (uses_[next] > 0) {
      report_link(head_, next, "still posted");
    }
    head_ = ring_.ring().slot_of(next);
  }
  ring_.posted(post);
}

void SharedQueue::completed(std::uint32_t slot) {
  if (slot < uses_.size()) --uses_[slot];
  list_changed_ = true;
}

void SharedQueue::judge_free_list(std::size_t outstanding) {
  if (!std::exchange(list_changed_, false)) return;
  const std::vector<std::uint8_t> bytes = ring_.ring().read_all();
  std::vector<bool> passed(uses_.size());
  std::uint32_t slot = head_;
  for (std::size_t length = 1; length + outstanding < uses_.size(); ++length) {
    passed[slot] = true;
    const std::uint32_t next =
        link_in(ConstBytes{bytes}.subspan(std::size_t{slot} * ring_.ring().stride));
    if (next >= uses_.size() || passed[next] || uses_[next] > 0) {
      report_link(slot, next,
                  fmt::format("not one of the {} free slots that the list lacks",
                              uses_.size() - outstanding - length));
      return;
    }
    slot = next;
  }
}

void SharedQueue::report_link(std::uint32_t from, std::uint32_t to, std::string_view fault) const {
  ring_.witness().report(
      {Rule::srq_list_corrupt, fmt::format("the link leads to slot {}, which is {}", to, fault),
       "a chain through each free slot once", "link.next_index"},
      from, describe_shared_receive(view(ring_.ring().read(from))));
}

}  // namespace hcasim::mlx4::inspection
