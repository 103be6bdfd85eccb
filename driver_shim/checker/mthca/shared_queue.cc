#include "driver_shim/checker/mthca/shared_queue.h"

namespace hcasim::mthca::inspection {

SharedQueue::SharedQueue(const Setting& setting, const verbs::SrqInfo& srq)
    : Receiver{setting,
               verbs::shared_queue(srq.srqn),
               {srq.spec.buffer, 0, srq.spec.ring.entries(), srq.spec.ring.stride()},
               RecordType::srq,
               srq.spec.doorbell_record},
      entries_(ring().slots),
      links_free_wqes_{link_in(0).next_address() != 0} {
  if (ring().slots != 0) entries_.back().next = successor_of(ring().slots - 1);
}

void SharedQueue::read_post(const verbs::Post& post, Wqes& added) {
  if (posted_since_audit_ >= ring().slots) {
    posted_since_audit_ = 0;
    audit();
  }
  posted_since_audit_ += post.accepted();

  const Credits credits = read_credits(post);
  for (std::size_t index = 0; index < credits.size(); ++index) {
    if (const auto& doorbell = credits[index]) next_ = check_start(*doorbell, next_);
    if (!next_) {
      added.push_back({.readable = false});
      continue;
    }
    added.push_back(read_wqe(*next_, max_units(), post.receives[index], true));
    take(*next_);
  }
}

void SharedQueue::take(std::uint32_t slot) {
  if (entries_[slot].held) {
    report_link(slot, "is posted again while the card still has it", "a free WQE");
  }
  next_ = successor_of(slot);
  entries_[slot] = {.held = true, .next = next_};
  if (const NextSegment link = link_in(slot); is_tavor() && !link.get<NextSegment::linked>()) {
    report_unlinked(slot, link);
  } else if (!next_) {
    report_link(slot, "links to no WQE of the ring", "the address of a free WQE");
  } else if (entries_[*next_].held) {
    report_link(slot, fmt::format("links to WQE {}, which is still posted", *next_),
                "the address of a free WQE");
  }
}

void SharedQueue::audit() const {
  for (std::uint32_t slot = 0; slot < ring().slots; ++slot) {
    const Entry& entry = entries_[slot];
    if (!entry.held || !entry.next || successor_of(slot) == entry.next) continue;
    return report_link(slot, "had its link changed while it was posted",
                       fmt::format("next.nda = {:#x}", ring().address_of(*entry.next)));
  }
  if (next_ && links_free_wqes_) audit_free_list(*next_);
}

void SharedQueue::audit_free_list(std::uint32_t first) const {
  const sim::Queue<checker::Outstanding>& outstanding = setting().ledger.outstanding(id());
  if (outstanding.size() >= ring().slots) return;
  enum class Use : std::uint8_t { unseen, free, unpolled };
  std::vector<Use> uses(ring().slots);
  for (const checker::Outstanding& request : outstanding) {
    if (request.slot < ring().slots) uses[request.slot] = Use::unpolled;
  }

  const std::size_t free = ring().slots - outstanding.size();
  std::uint32_t slot = first;
  for (std::size_t found = 1; found < free; ++found) {
    uses[slot] = Use::free;
    const std::optional<std::uint32_t> next = successor_of(slot);
    if (!next || uses[*next] == Use::free || entries_[*next].held) {
      return report_link(slot,
                         fmt::format("breaks the free list after {} of its {} WQEs", found, free),
                         "the address of another free WQE");
    }
    slot = *next;
  }

  // The tail may keep its old link, and another thread may be freeing a completed WQE just now.
  const std::optional<std::uint32_t> extra = successor_of(slot);
  if (!extra || extra == entries_[slot].next) return;
  if (uses[*extra] == Use::unpolled && !entries_[*extra].held) return;
  report_link(slot,
              fmt::format("ends the free list, and has had WQE {} put after it, which {}", *extra,
                          entries_[*extra].held ? "is still posted" : "was free already"),
              "only WQEs whose receives have completed to be freed");
}

std::optional<std::uint32_t> SharedQueue::successor_of(std::uint32_t slot) const {
  const NextSegment link = link_in(slot);
  if (is_tavor() && !link.get<NextSegment::linked>()) return std::nullopt;
  return ring().slot_at(link.next_address());
}

void SharedQueue::report_link(std::uint32_t slot, std::string_view message,
                              std::string expected) const {
  report(Rule::srq_list_corrupt, slot, message, std::move(expected),
         marked(describe_link(link_in(slot), false), "next.nda"));
}

}  // namespace hcasim::mthca::inspection
