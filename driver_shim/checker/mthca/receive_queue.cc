#include "driver_shim/checker/mthca/receive_queue.h"

#include <algorithm>
#include <utility>

namespace hcasim::mthca::inspection {

Receiver::Credits Receiver::read_credits(const verbs::Post& post) {
  Credits credits(post.accepted());
  if (!is_tavor()) return credits;
  if (doorbells().empty()) {
    report(Rule::doorbell_missing, {},
           fmt::format("got no doorbell for {} new WQEs", post.accepted()),
           "a doorbell before the post returns");
    return credits;
  }
  std::size_t credited = 0;
  for (const Doorbell& bytes : doorbells()) {
    const auto doorbell = ReceiveDoorbell::from(bytes);
    if (credited < credits.size()) credits[credited] = doorbell;
    const std::uint32_t number = doorbell.get<ReceiveDoorbell::number>();
    if (number != id().number) {
      const std::size_t left = credits.size() - std::min(credited, credits.size());
      const bool spilt = number == (id().number | left / ReceiveDoorbell::max_wqes);
      report(
          spilt ? Rule::doorbell_count_wrong : Rule::doorbell_wqe_mismatch, {},
          spilt ? fmt::format("got a doorbell whose count of {} spills into its number", left)
                : "got a doorbell that names another queue",
          fmt::format("doorbell.number = {:#x}, and at most 256 WQEs, written as 0", id().number),
          marked(describe(doorbell), "doorbell.number"));
    }
    credited += doorbell.credits();
    end_batch(credited);
  }
  if (credited != credits.size()) {
    report(
        Rule::doorbell_count_wrong, {},
        fmt::format("got doorbells that count {} WQEs for {} new ones", credited, credits.size()),
        "doorbells of 1 to 256 WQEs each, which cover them all",
        marked(describe(ReceiveDoorbell::from(doorbells().back())), "doorbell.count"));
  }
  return credits;
}

std::uint32_t Receiver::check_start(const ReceiveDoorbell& doorbell,
                                    std::optional<std::uint32_t> expected) const {
  const std::optional<std::uint32_t> slot = ring().slot_at(doorbell.address());
  if (!slot || slot != expected.value_or(*slot)) {
    report(rule_for_position(), expected, "has a doorbell that names another place",
           expected ? fmt::format("doorbell.nda = {:#x}", ring().address_of(*expected))
                    : "the address of a WQE",
           marked(describe(doorbell), "doorbell.nda"));
  }
  const bool is_shared = id().kind == verbs::QueueKind::shared_receive;
  if (is_shared != (doorbell.get<ReceiveDoorbell::units>() == 0)) {
    report(Rule::doorbell_wqe_mismatch, expected, "has the doorbell of the other kind of queue",
           "a size for a QP, and none for an SRQ", marked(describe(doorbell), "doorbell.size"));
  }
  return slot.value_or(expected.value_or(0));
}

checker::Wqe Receiver::read_wqe(std::uint32_t slot, std::uint32_t units,
                                const verbs::ReceiveRequest& request, bool needs_mark) const {
  // One entry more than was asked for shows whether the list ends.
  const auto asked = static_cast<std::uint32_t>(request.local.size());
  if (needs_mark) units = std::min(units, asked + 2);
  checker::Wqe wqe{.slot = slot, .bytes = bytes_in(slot, units * wqe_unit_bytes)};
  const ConstBytes bytes{wqe.bytes.data(), wqe.bytes.size()};
  for (std::uint32_t entry = 0; entry + 1 < units; ++entry) {
    const verbs::Sge sge =
        sge_in(DataSegment::from(bytes.subspan(NextSegment::size + entry * DataSegment::size)));
    const bool is_asked_for = entry < asked && request.local[entry].lkey == sge.lkey;
    if (sge.lkey == DataSegment::end_of_list && !is_asked_for) break;
    if (needs_mark && entry >= asked) {
      report(Rule::recv_list_unterminated, slot,
             fmt::format("does not end its list after {} entries", asked), "the lkey 0x100",
             marked(describe_receive(bytes), Role::sge_key, entry));
      break;
    }
    if (is_tavor() && sge.length == 0) {
      const Flaw flaw = empty_entry(entry);
      report(flaw.rule, slot, flaw.message, flaw.expected,
             marked(describe_receive(bytes), flaw.field));
    }
    wqe.says.local.push_back(sge);
  }
  return wqe;
}

void Receiver::report_unlinked(std::uint32_t slot, const NextSegment& link) const {
  report(Rule::tavor_recv_unlinked, slot, "is posted with no valid next address in nda_op",
         "the address of the WQE that will be posted next, with bit 0 set",
         marked(marked(describe_link(link, false), "next.nda"), "next.valid"));
}

// A link that is cleared and then put right is unseen without the stores.
void Receiver::check_link_order(const StoreOrder& order, const verbs::Post& /*post*/,
                                Posted /*wqes*/) const {
  if (!is_tavor()) return;
  for (const checker::Outstanding& owned : setting().ledger.outstanding(id())) {
    const host::VirtualAddress address = ring().in_memory(owned.slot);
    for (const std::size_t place : order.stores(address, sizeof(std::uint32_t))) {
      if ((order.word_stored(place, address).value_or(1) & 1) == 0) {
        return report_unlinked(owned.slot, {});
      }
    }
  }
}

ReceiveQueue::ReceiveQueue(const Setting& setting, const verbs::QpInfo& qp)
    : Receiver{setting,
               verbs::receive_queue(qp.qpn),
               {qp.spec.buffer, 0, qp.spec.receive.entries(), qp.spec.receive.stride()},
               RecordType::rq,
               qp.spec.doorbell_record} {}

void ReceiveQueue::reset() {
  WorkQueue::reset();
  note_reset(std::exchange(next_, 0));
}

void ReceiveQueue::read_post(const verbs::Post& post, Wqes& added) {
  const Credits credits = read_credits(post);
  std::uint32_t first = next_;
  for (std::size_t index = 0; index < credits.size(); ++index) {
    const std::optional<ReceiveDoorbell>& doorbell = credits[index];
    if (doorbell) next_ = check_start(*doorbell, next_);
    if (index == 0) first = next_;
    added.push_back(is_tavor() ? read_on_tavor(post, index, doorbell)
                               : read_on_arbel(post.receives[index]));
    check_own_link();
    next_ = ring().after(next_);
  }
  if (is_tavor()) check_chain_end(first, ring().before(next_), post);
}

checker::Wqe ReceiveQueue::read_on_tavor(const verbs::Post& post, std::size_t index,
                                         const std::optional<ReceiveDoorbell>& doorbell) const {
  const verbs::ReceiveRequest& request = post.receives[index];
  const NextSegment link = link_in(ring().before(next_));
  const std::uint32_t linked = link.get<NextSegment::next_units>();
  const std::uint32_t units = doorbell ? doorbell->get<ReceiveDoorbell::units>() : linked;
  const auto asked = static_cast<std::uint32_t>(1 + request.local.size());

  const bool has_link = index != 0 || ((counter() != 0 || next_ != 0) && keeps_first_link(post));
  if (has_link && doorbell && units != linked && linked == asked) {
    report(Rule::doorbell_wqe_mismatch, next_,
           "has a doorbell whose size is not that in the link to it",
           fmt::format("doorbell.size = {}", linked), marked(describe(*doorbell), "doorbell.size"));
  } else if (has_link && expect_link(linked != 0 && linked == units, next_, "next.size", asked)) {
    expect_link(link.get<NextSegment::next_has_doorbell>(), next_, "next.dbd", 1);
  }

  if (units > max_units()) {
    report(Rule::wqe_size_invalid, next_, fmt::format("has a size of {} units of 16 bytes", units),
           fmt::format("1 to {}, which is what its slot holds", max_units()),
           doorbell ? marked(describe(*doorbell), "doorbell.size")
                    : marked(describe_link(link, false), "next.size"));
  }
  if (units == 0 || units > max_units()) return {.slot = next_, .readable = false};
  return read_wqe(next_, units, request, false);
}

// Every link has the same size, which was set when the ring was made.
checker::Wqe ReceiveQueue::read_on_arbel(const verbs::ReceiveRequest& request) const {
  const NextSegment link = link_in(ring().before(next_));
  const std::uint32_t units = link.get<NextSegment::next_units>();
  const auto asked = static_cast<std::uint32_t>(1 + request.local.size());
  checker::Wqe wqe = read_wqe(next_, std::min(std::max(units, asked), max_units()), request, true);
  const std::size_t needed = 1 + wqe.says.local.size();
  if (units < needed || units > max_units()) {
    report(Rule::wqe_size_invalid, next_,
           fmt::format("has {} entries, and the link to it gives a size of {} units of 16 bytes",
                       needed - 1, units),
           fmt::format("a size from {} to {}", needed, max_units()),
           marked(describe_link(link, false), "next.size"));
  }
  return wqe;
}

void ReceiveQueue::check_own_link() const {
  const NextSegment link = link_in(next_);
  const std::uint32_t address = ring().address_of(ring().after(next_));
  if (is_tavor() && !(link.get<NextSegment::linked>() && ring().slot_at(link.next_address()))) {
    report_unlinked(next_, link);
  } else {
    expect_link(link.next_address() == address, ring().after(next_), "next.nda", address);
  }
}

}  // namespace hcasim::mthca::inspection
