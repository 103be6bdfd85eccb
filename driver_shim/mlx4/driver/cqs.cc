#include "driver_shim/mlx4/driver/cqs.h"

#include <bit>

#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4::driver {
namespace {

CqContext describe_ring(std::uint32_t entries, const Mapping& buffer) {
  CqContext context;
  context.set<CqContext::log_entries>(static_cast<std::uint8_t>(std::countr_zero(entries)));
  context.set<CqContext::log_page_size>(buffer.log_icm_pages());
  context.set<CqContext::mtt_offset>(buffer.mtt_offset());
  return context;
}

}  // namespace

Cqs::Cqs(Core& core, verbs::Owners& owners)
    : core_{core}, owners_{owners}, numbers_{core.first_cq(), core.profile.cqc.entries()} {}

bool Cqs::is_valid_size(std::uint32_t entries) const {
  return std::has_single_bit(entries) && entries >= 2 && entries - 1 <= core_.attributes.max_cqe;
}

QueuePlace Cqs::place_of(host::VirtualAddress buffer, std::uint32_t entries) const {
  return {buffer, std::uint64_t{entries} * core_.cqe_bytes(), host::Pin::writable};
}

Result<Cqn> Cqs::create(const verbs::CqSpec& spec) {
  if (!owners_.has(spec.context) || !is_valid_size(spec.entries)) return Errno::einval;
  QueuePlace place = place_of(spec.buffer, spec.entries);
  place.record = spec.doorbell_record;
  place.record_bytes = CqDoorbellRecord::size;
  const Result<QueueMemory> memory = core_.mapper.map(*owners_.context(spec.context).memory, place);
  if (!memory) return memory.error();

  const Result<std::uint32_t> number = core_.claim(numbers_, core_.profile.cqc);
  const Errno outcome = number ? start(Cqn{*number}, spec, *memory) : number.error();
  if (outcome != Errno::ok) {
    if (number) numbers_.free(*number);
    core_.mapper.unmap(*memory);
    return outcome;
  }
  records_.emplace(Cqn{*number}, Record{spec.context, *memory, spec.entries});
  return Cqn{*number};
}

// The firmware sets the entries' owner bits.
Errno Cqs::start(Cqn cqn, const verbs::CqSpec& spec, const QueueMemory& memory) {
  CqContext context = describe_ring(spec.entries, memory.buffer);
  context.set<CqContext::timestamps>(spec.timestamps);
  context.set<CqContext::uar>(owners_.context(spec.context).doorbell_page);
  context.set<CqContext::eqn>(core_.eqn());
  context.set<CqContext::doorbell_record>(raw(memory.record_address));
  return core_.commands.run(
      {.opcode = CommandOpcode::sw2hw_cq, .in_modifier = raw(cqn), .input = context.bytes});
}

Errno Cqs::resize(Cqn cqn, std::uint32_t entries, host::VirtualAddress buffer) {
  const auto found = records_.find(cqn);
  if (found == records_.end() || !is_valid_size(entries)) return Errno::einval;
  Record& cq = found->second;
  if (entries == cq.entries) return Errno::ok;
  Result<QueueMemory> other =
      core_.mapper.map(*owners_.context(cq.context).memory, place_of(buffer, entries));
  if (!other) return other.error();

  const Errno outcome = modify(cqn, cq_resize, describe_ring(entries, other->buffer));
  if (outcome == Errno::ok) {
    std::swap(cq.memory.buffer, other->buffer);
    cq.entries = entries;
  }
  core_.mapper.unmap(*other);
  return outcome;
}

Errno Cqs::moderate(Cqn cqn, verbs::CqModeration moderation) {
  if (!records_.contains(cqn)) return Errno::einval;
  CqContext context;
  context.set<CqContext::moderation_count>(moderation.count);
  context.set<CqContext::moderation_period>(moderation.microseconds);
  return modify(cqn, cq_moderate, context);
}

Errno Cqs::modify(Cqn cqn, std::uint8_t what, const CqContext& context) {
  return core_.commands.run({.opcode = CommandOpcode::modify_cq,
                             .in_modifier = raw(cqn),
                             .opcode_modifier = what,
                             .input = context.bytes});
}

Errno Cqs::destroy(Cqn cqn) {
  const auto found = records_.find(cqn);
  if (found == records_.end()) return Errno::einval;
  if (found->second.users != 0) return Errno::ebusy;
  core_.commands.tear_down({.opcode = CommandOpcode::hw2sw_cq,
                            .in_modifier = raw(cqn),
                            .opcode_modifier = hw2sw_without_mailbox});
  core_.mapper.unmap(found->second.memory);
  records_.erase(found);
  numbers_.free(raw(cqn));
  return Errno::ok;
}

void Cqs::destroy_all(ContextId context) {
  for (const Cqn cqn : verbs::owned_by(context, records_)) {
    invariant(destroy(cqn) == Errno::ok, "a CQ's users go before it does");
  }
}

std::optional<ContextId> Cqs::owner_of(Cqn cqn) const { return verbs::owner_in(records_, cqn); }

}  // namespace hcasim::mlx4::driver
