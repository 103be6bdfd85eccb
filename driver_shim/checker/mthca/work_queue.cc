#include "driver_shim/checker/mthca/work_queue.h"

#include <algorithm>
#include <utility>

namespace hcasim::mthca::inspection {

std::optional<std::uint32_t> WqeRing::slot_at(std::uint32_t address) const {
  if (address < offset || (address - offset) % stride != 0) return std::nullopt;
  const std::uint32_t slot = (address - offset) / stride;
  return slot < slots ? std::optional{slot} : std::nullopt;
}

WorkQueue::WorkQueue(const Setting& setting, QueueId id, const WqeRing& ring, RecordType type,
                     std::optional<host::VirtualAddress> record)
    : Queue{setting, id}, ring_{ring}, type_{type}, record_{is_tavor() ? std::nullopt : record} {}

checker::Records WorkQueue::records() const {
  return record_ ? checker::Records{{*record_, DoorbellRecord::size}} : checker::Records{};
}

void WorkQueue::rung(ConstBytes doorbell) {
  if (!is_posting()) {
    return report(Rule::doorbell_count_wrong, {}, "got a doorbell outside any post",
                  "doorbells only for new WQEs");
  }
  std::ranges::copy(doorbell.first(doorbell_bytes), doorbells_.emplace_back().begin());
}

void WorkQueue::post_ended(const verbs::Post& post, Wqes& added) {
  const std::size_t before = added.size();
  const std::uint16_t counter_before = counter_;
  if (post.accepted() != 0 && ring_.slots != 0) {
    read_post(post, added);
  } else if (!doorbells_.empty()) {
    report(Rule::rejected_wr_side_effect, {}, "got a doorbell from a post that accepted nothing",
           "no doorbell");
  }
  check_record(post);
  if (!post.trace.steps.empty()) check_order(post, Posted{added}.subspan(before), counter_before);
  if (post.accepted() != 0) just_reset_ = false;
  if (is_posting()) --posts_;
  doorbells_.clear();
  batch_ends_.clear();
}

void WorkQueue::reset() {
  counter_ = 0;
  just_reset_ = true;
  if (!record_) return;
  const auto record = read<DoorbellRecord>(*record_);
  if (record.get<DoorbellRecord::counter>() == 0) return;
  report(Rule::stale_after_reset, {}, "keeps its doorbell record's count through a reset", "0",
         marked(describe(record), "record.counter"));
}

void WorkQueue::check_record(const verbs::Post& post) {
  const std::uint16_t before = counter_;
  counter_ = static_cast<std::uint16_t>(counter_ + post.accepted());
  if (!record_) return;
  const auto record = read<DoorbellRecord>(*record_);
  check_label(record, type_);
  const auto found = static_cast<std::uint16_t>(record.get<DoorbellRecord::counter>());
  if (found == counter_) return;
  const auto advance = static_cast<std::int16_t>(found - before);
  Rule rule = just_reset_ ? Rule::stale_after_reset : Rule::doorbell_count_wrong;
  if (advance < 0) rule = Rule::doorbell_record_invalid;
  if (advance == 0) rule = Rule::doorbell_missing;
  if (advance > 0 && post.result != 0) rule = Rule::rejected_wr_side_effect;
  report(
      rule, {},
      fmt::format("had its doorbell record moved by {} for {} new WQEs", advance, post.accepted()),
      fmt::format("a count of {:#x}", counter_), marked(describe(record), "record.counter"));
  if (advance != 0) counter_ = found;
}

void WorkQueue::check_order(const verbs::Post& post, Posted wqes,
                            std::uint16_t counter_before) const {
  const StoreOrder order{*this, post.trace};
  check_link_order(order, post, wqes);
  const std::vector<std::size_t> rings = order.doorbells();
  std::vector<std::size_t> counts;
  if (record_) counts = order.stores(*record_, sizeof(std::uint32_t));

  std::size_t batch = 0;
  for (std::size_t index = 0; index < wqes.size(); ++index) {
    const std::uint32_t slot = wqes[index].slot;
    const StoreOrder::Place body = order.last_store(ring_.in_memory(slot) + NextSegment::link_bytes,
                                                    ring_.stride - NextSegment::link_bytes);
    const auto count = std::ranges::find_if(counts, [&](std::size_t place) {
      const std::optional<std::uint32_t> word = order.word_stored(place, *record_);
      return word && static_cast<std::uint16_t>(*word - counter_before) > index;
    });
    const auto counted = count == counts.end() ? StoreOrder::Place{} : *count;
    order.require(body, counted, slot, "its contents", "the doorbell record");

    while (batch < batch_ends_.size() && batch_ends_[batch] <= index) ++batch;
    if (batch >= std::min(batch_ends_.size(), rings.size())) continue;
    order.require(body, rings[batch], slot, "its contents", "the doorbell");
    order.require(counted, rings[batch], slot, "the doorbell record", "the doorbell");
  }

  for (const checker::Outstanding& owned : setting().ledger.outstanding(id())) {
    // An SRQ's free list runs through the rest of the first segment.
    if (!order.last_store(ring_.in_memory(owned.slot) + NextSegment::size,
                          ring_.stride - NextSegment::size)) {
      continue;
    }
    return report(Rule::wq_overrun, owned.slot, "was rewritten before its completion was polled",
                  "no store to it but to its link");
  }
}

checker::RawBytes WorkQueue::bytes_in(std::uint32_t slot, std::uint32_t length) const {
  checker::RawBytes bytes(length);
  setting().memory.read(ring_.in_memory(slot), {bytes.data(), bytes.size()});
  return bytes;
}

std::uint32_t WorkQueue::max_units() const {
  return std::min(ring_.stride, limits_of(setting().chip).max_wqe_bytes) / wqe_unit_bytes;
}

Rule WorkQueue::rule_for_position() const {
  return just_reset_ ? Rule::stale_after_reset : Rule::doorbell_wqe_mismatch;
}

// A refused request may have been begun in the slot after the accepted ones.
bool WorkQueue::keeps_first_link(const verbs::Post& post) const {
  return post.accepted() + (post.result == 0 ? 0 : 1) < ring_.slots;
}

bool WorkQueue::expect_link(bool is_right, std::uint32_t slot, std::string_view field,
                            std::uint32_t expected) const {
  if (is_right) return true;
  const std::uint32_t previous = ring_.before(slot);
  report(Rule::wqe_chain_broken, previous,
         fmt::format("has a link that does not describe WQE {}, which was posted after it", slot),
         fmt::format("{} = {:#x}", field, expected),
         marked(describe_link(link_in(previous), is_send()), field));
  return false;
}

void WorkQueue::note_reset(std::uint32_t next_slot) {
  if (next_slot != 0) old_link_ = OldLink{next_slot - 1, link_in(next_slot - 1)};
}

void WorkQueue::check_chain_end(std::uint32_t first, std::uint32_t last, const verbs::Post& post) {
  const std::optional<OldLink> old = std::exchange(old_link_, std::nullopt);
  if (old && first == 0 && old->slot >= post.accepted() + (post.result == 0 ? 0 : 1)) {
    const NextSegment link = link_in(old->slot);
    if (link.bytes != old->link.bytes && link.get<NextSegment::next_units>() != 0) {
      report(Rule::wqe_chain_broken, old->slot,
             "was the last before a reset, and has been linked to the first WQE after it",
             fmt::format("the link in WQE {}", ring_.before(0)),
             marked(describe_link(link, is_send()), "next.size"));
    }
  }

  // Arbel goes by its counts, so a link from an earlier lap may stay.
  const NextSegment link = link_in(last);
  if (link.get<NextSegment::next_units>() == 0 || ring_.slots == 1) return;
  if (!is_tavor() && link.next_address() == ring_.address_of(ring_.after(last))) return;
  report(Rule::wqe_chain_broken, last,
         link.next_address() == ring_.address_of(last)
             ? "is the last posted, and links to itself"
             : "is the last posted, and links to a WQE that is not its successor",
         "a size of 0, which ends the chain", marked(describe_link(link, is_send()), "next.size"));
}

}  // namespace hcasim::mthca::inspection
