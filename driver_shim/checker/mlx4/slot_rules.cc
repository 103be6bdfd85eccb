#include "driver_shim/checker/mlx4/slot_rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver_shim/checker/mlx4/fields.h"
#include "models/mlx4/layouts/codes.h"

namespace hcasim::mlx4::inspection {

ConstBytes wqe_in(ConstBytes slot) {
  const std::size_t size =
      ControlSegment::from(slot).get<ControlSegment::units>() * std::size_t{wqe_unit_bytes};
  return slot.first(std::clamp<std::size_t>(size, ControlSegment::size, slot.size()));
}

bool is_handed_over(ConstBytes slot, std::uint32_t counter, std::uint32_t entries) {
  return ControlSegment::from(slot).get<ControlSegment::owner>() == owner_bit(counter, entries);
}

void SlotJudge::report(Flaw flaw, std::uint32_t counter, ConstBytes slot) const {
  witness.report(std::move(flaw), counter % entries, describe_send(format, slot));
}

bool SlotJudge::is_ready(std::uint32_t counter, ConstBytes slot) const {
  return is_handed_over(slot, counter, entries);
}

bool SlotJudge::judge_fresh(std::uint32_t counter, ConstBytes slot, bool was_reset) const {
  if (!is_ready(counter, slot)) return true;
  report({was_reset ? Rule::stale_after_reset : Rule::wqe_owner_wrong,
          "the QP leaves RESET with a slot that the card would take for a new WQE",
          "an owner bit of 1 in every slot", "ctrl.owner"},
         counter, slot);
  return false;
}

void SlotJudge::judge_unposted_owner(std::uint32_t counter, ConstBytes slot) const {
  if (!is_ready(counter, slot)) return;
  report({Rule::wqe_owner_wrong, "a slot that was not posted is marked as ready",
          fmt::format("an owner bit of {:d}", !owner_bit(counter, entries)), "ctrl.owner"},
         counter, slot);
}

void SlotJudge::judge_stamps(std::uint32_t counter, ConstBytes slot) const {
  for (std::uint32_t chunk = wqe_chunk_bytes; chunk < slot.size(); chunk += wqe_chunk_bytes) {
    const std::uint32_t word = ChunkHead::from(slot.subspan(chunk)).get<ChunkHead::value>();
    if (word == ChunkHead::stamp) continue;
    Fields fields = describe_send(format, slot.first(ControlSegment::size));
    fields.push_back({.name = "stamp", .offset = chunk, .value = fmt::format("{:#010x}", word)});
    witness.report({Rule::sq_headroom_unstamped,
                    fmt::format("the card may prefetch the chunk at {} of an unposted slot, and "
                                "take it as valid",
                                chunk),
                    "0xffffffff at the start of every chunk but the first", "stamp"},
                   counter % entries, std::move(fields));
    return;
  }
}

void SlotJudge::judge_ordering(std::uint32_t counter, ConstBytes slot) const {
  const auto control = ControlSegment::from(slot);
  const auto opcode = opcode_of(control.get<ControlSegment::opcode>()).value_or(hca::Opcode::nop);
  if (!hca::is_key_operation(opcode) || control.get<ControlSegment::strong_ordering>()) return;
  report({Rule::key_op_unordered,
          fmt::format("{} may overtake the requests before it", sim::name_of(opcode)),
          "the strong ordering bit", "ctrl.strong_ordering"},
         counter, slot);
}

void SlotJudge::report_rewritten(std::uint32_t counter, ConstBytes slot) const {
  report({Rule::wq_overrun, "a WQE is rewritten before the card has completed it",
          "the bytes that were posted"},
         counter, slot);
}

}  // namespace hcasim::mlx4::inspection
