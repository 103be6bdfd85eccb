#include "driver_shim/checker/mthca/completion_queue.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "driver_shim/checker/mthca/store_order.h"

namespace hcasim::mthca::inspection {
namespace {

using checker::CqContents;

std::uint32_t consumed_of(const CqContents& contents) {
  return static_cast<std::uint32_t>(contents.written - contents.pending.size());
}

Cqe as_written(const checker::Cqe& cqe) { return Cqe::from({cqe.bytes.data(), cqe.bytes.size()}); }

// Software rewrites a Tavor error CQE in place, to draw each further flush from it.
bool is_same_cqe(Chip chip, const Cqe& written, const Cqe& found) {
  if (chip != Chip::tavor || !written.is_error()) return written.bytes == found.bytes;
  return found.get<Cqe::qpn>() == written.get<Cqe::qpn>() &&
         found.get<Cqe::opcode>() == written.get<Cqe::opcode>() && !found.get<Cqe::hardware_owns>();
}

}  // namespace

CompletionQueue::CompletionQueue(const Setting& setting, const verbs::CqInfo& cq)
    : Queue{setting, verbs::completion_queue(cq.cqn)}, spec_{cq.spec}, arm_record_{cq.arm_record} {}

checker::Records CompletionQueue::records() const {
  if (is_tavor()) return {};
  checker::Records records{{spec_.doorbell_record, DoorbellRecord::size}};
  if (arm_record_) records.push_back({*arm_record_, DoorbellRecord::size});
  return records;
}

Cqe CompletionQueue::entry(std::uint32_t index) const {
  return read<Cqe>(spec_.buffer + std::uint64_t{slot_of(index)} * Cqe::size);
}

std::uint32_t CompletionQueue::published() const {
  if (is_tavor()) return advanced_;
  return read<DoorbellRecord>(spec_.doorbell_record).get<DoorbellRecord::counter>();
}

void CompletionQueue::rung(const CqDoorbell& doorbell) {
  if (is_tavor() && doorbell.get<CqDoorbell::tavor_command>() == TavorCqCommand::advance) {
    advanced_ += doorbell.get<CqDoorbell::parameter>() + 1;
  } else {
    arming_ = doorbell;
  }
}

void CompletionQueue::armed(const verbs::Arm& arm, const CqContents& /*contents*/) {
  const std::optional<CqDoorbell> doorbell = std::exchange(arming_, std::nullopt);
  if (!doorbell) {
    return report(Rule::cq_arm_invalid, {}, "was armed with no doorbell that names it",
                  fmt::format("doorbell.number = {:#x}", id().number));
  }
  if (!is_tavor()) return check_arbel_arm(arm, *doorbell);
  const auto command = arm.solicited_only ? TavorCqCommand::arm_solicited : TavorCqCommand::arm;
  const bool is_asked = doorbell->get<CqDoorbell::tavor_command>() == command;
  if (is_asked && doorbell->get<CqDoorbell::parameter>() == CqDoorbell::tavor_arm_parameter) return;
  report(
      Rule::cq_arm_invalid, {}, "was armed with the wrong command or parameter",
      fmt::format("command {} and parameter {:#x}", raw(command), CqDoorbell::tavor_arm_parameter),
      marked(describe(Chip::tavor, *doorbell),
             is_asked ? "doorbell.parameter" : "doorbell.command"));
}

void CompletionQueue::check_arbel_arm(const verbs::Arm& arm, const CqDoorbell& doorbell) const {
  using D = CqDoorbell;
  using R = DoorbellRecord;
  const std::optional<R> record = arm_record_ ? std::optional{read<R>(*arm_record_)} : std::nullopt;
  const auto expect = [&](std::string_view field, std::uint32_t found, std::uint32_t expected) {
    if (found == expected) return;
    Fields fields = record ? describe(*record) : Fields{};
    std::ranges::move(describe(Chip::arbel, doorbell), std::back_inserter(fields));
    report(Rule::cq_arm_invalid, {}, fmt::format("was armed with {:#x} in {}", found, field),
           fmt::format("{:#x}", expected), marked(std::move(fields), field));
  };
  const std::uint8_t command =
      raw(arm.solicited_only ? ArbelCqCommand::arm_solicited : ArbelCqCommand::arm);
  const std::uint8_t sequence = doorbell.get<D::arbel_sequence>();
  expect("doorbell.command", raw(doorbell.get<D::arbel_command>()), command);
  expect("doorbell.parameter", doorbell.get<D::parameter>(), published());
  if (arm.events) expect("doorbell.sn", sequence, (*arm.events + 1) & D::arbel_sequence::max);
  if (!record || !arm_record_) return;
  expect("record.number", record->get<R::number>(), id().number);
  expect("record.type", raw(record->get<R::type>()), raw(RecordType::cq_arm));
  expect("record.command", raw(record->get<R::arm_command>()), command);
  expect("record.sn", record->get<R::arm_sequence>(), sequence);
  expect("record.counter", record->get<R::counter>(), doorbell.get<D::parameter>());

  const StoreOrder order{*this, arm.trace};
  for (const std::size_t rung : order.doorbells()) {
    order.require(order.last_store(*arm_record_, R::size), rung, {}, "the arm record",
                  "the doorbell");
  }
}

void CompletionQueue::polled(const verbs::Poll& poll, const CqContents& contents) {
  if (!poll.index_published) return;
  if (check_index(contents, "a poll") && check_freed(contents) &&
      published() != static_cast<std::uint32_t>(contents.written)) {
    if (const Cqe next = entry(published()); next.get<Cqe::hardware_owns>()) {
      report(Rule::cq_owner_corrupt, slot_of(published()), "was given back to the card unread",
             "an owner bit of 0", marked(describe(next), "cqe.owner"));
    }
  }
  if (poll.trace.steps.empty()) return;

  const StoreOrder order{*this, poll.trace};
  order.require_read_barriers(spec_.buffer, spec_.entries);
  const std::vector<std::size_t> indices =
      is_tavor() ? order.doorbells() : order.stores(spec_.doorbell_record, sizeof(std::uint32_t));
  StoreOrder::Place owner;
  for (const std::size_t place : order.stores(spec_.buffer, spec_.entries * Cqe::size)) {
    const verbs::Step& step = order.at(place);
    if (step.length == 1 && step.address % Cqe::size == Cqe::hardware_owns::offset) owner = place;
  }
  if (indices.empty()) return;
  order.require(owner, indices.back(), {}, "the owner bits", "the consumer index");
}

void CompletionQueue::cleaned(hca::Qpn qpn, const CqContents& contents) {
  const std::uint32_t first = published();
  const auto left = std::min(static_cast<std::uint32_t>(contents.written) - first, spec_.entries);
  for (std::uint32_t place = 0; place < left; ++place) {
    const Cqe cqe = entry(first + place);
    if (cqe.get<Cqe::hardware_owns>() || cqe.get<Cqe::qpn>() != qpn) continue;
    return report(
        Rule::cq_clean_wrong, slot_of(first + place),
        fmt::format("is still pending after its QP, {:#x}, was reset or destroyed", raw(qpn)),
        "a clean of the CQ once the card has stopped the QP", marked(describe(cqe), Role::qpn));
  }
  if (check_index(contents, "a clean") && check_freed(contents)) check_pending(contents, "a clean");
}

// Tavor keeps its producer index modulo the old size, so CQEs that had wrapped stay before it.
void CompletionQueue::resized(const verbs::CqInfo& cq, const CqContents& contents) {
  const std::uint32_t first = published();
  const std::uint32_t old_slot = slot_of(first);
  const std::uint32_t old_entries = std::exchange(spec_, cq.spec).entries;
  checked_ = first;
  if (is_tavor()) {
    const std::uint32_t unwrapped = old_slot - first;
    const std::uint32_t unread = static_cast<std::uint32_t>(contents.written) - first;
    shift_ = unwrapped;
    // CQEs that came after the card changed rings may make it seem that it had wrapped.
    if (old_slot + unread >= old_entries && first_altered(contents)) shift_ -= old_entries;
  }
  if (check_index(contents, "a resize")) check_pending(contents, "a resize");
}

bool CompletionQueue::check_index(const CqContents& contents, std::string_view after) const {
  const std::uint32_t index = published();
  const auto record = is_tavor() ? DoorbellRecord{} : read<DoorbellRecord>(spec_.doorbell_record);
  if (!is_tavor()) check_label(record, RecordType::cq_consumer);
  const auto ahead = static_cast<std::int32_t>(index - consumed_of(contents));
  if (ahead >= 0 && static_cast<std::size_t>(ahead) <= contents.doubtful) return true;
  report(Rule::cq_consumer_index_wrong, {},
         fmt::format("has a consumer index of {} after {}", index, after),
         fmt::format("{}, which is how many CQEs have been consumed", consumed_of(contents)),
         is_tavor() ? Fields{} : marked(describe(record), "record.counter"));
  return false;
}

bool CompletionQueue::check_freed(const CqContents& contents) {
  const std::uint32_t end = published();
  const std::uint32_t unread = static_cast<std::uint32_t>(contents.written) - end;
  // The card has filled the slots of any earlier ones again.
  const std::uint32_t freed =
      std::min(end - std::exchange(checked_, end), spec_.entries - std::min(unread, spec_.entries));
  for (std::uint32_t index = end - freed; index != end; ++index) {
    const Cqe cqe = entry(index);
    if (cqe.get<Cqe::hardware_owns>()) continue;
    report(Rule::cq_owner_corrupt, slot_of(index), "was consumed, and not given back to the card",
           "an owner bit of 1", marked(describe(cqe), "cqe.owner"));
    return false;
  }
  return true;
}

std::optional<std::uint32_t> CompletionQueue::first_altered(const CqContents& contents) const {
  const std::uint32_t consumed = consumed_of(contents);
  for (std::uint32_t place = published() - consumed; place < contents.pending.size(); ++place) {
    if (!is_same_cqe(setting().chip, as_written(contents.pending[place]),
                     entry(consumed + place))) {
      return consumed + place;
    }
  }
  return std::nullopt;
}

void CompletionQueue::check_pending(const CqContents& contents, std::string_view after) const {
  const std::optional<std::uint32_t> index = first_altered(contents);
  if (!index) return;
  const Cqe written = as_written(contents.pending[*index - consumed_of(contents)]);
  Cqe found = entry(*index);
  Fields fields = describe(found);
  const Fields expected = describe(written);
  for (checker::Field& field : fields) field.wrong = std::ranges::count(expected, field) == 0;
  found.set<Cqe::hardware_owns>(false);
  report(
      is_same_cqe(setting().chip, written, found) ? Rule::cq_owner_corrupt : Rule::cq_clean_wrong,
      slot_of(*index), fmt::format("is not the CQE that was pending there, after {}", after),
      fmt::format("that of QP {:#x} for the WQE at {:#x}, owned by software",
                  raw(written.get<Cqe::qpn>()), written.wqe_address()),
      std::move(fields));
}

}  // namespace hcasim::mthca::inspection
