#include "driver_shim/mthca/driver/cqs.h"

#include <bit>
#include <utility>

#include "models/mthca/layouts/cqe.h"

namespace hcasim::mthca::driver {
namespace {

bool is_cq_size(std::uint32_t entries) {
  return std::has_single_bit(entries) && entries >= 2 && entries - 1 <= max_cqes;
}

verbs::RingShape cq_shape(std::uint32_t entries) {
  return {.log_stride = std::countr_zero(Cqe::size), .slots = entries};
}

}  // namespace

Result<Cqn> Cqs::create(const verbs::CqSpec& spec) {
  if (spec.timestamps) return Errno::eopnotsupp;
  if (!core_.owners.has(spec.context) || !is_cq_size(spec.entries)) return Errno::einval;
  const verbs::RingShape shape = cq_shape(spec.entries);
  const Result<mellanox::QueueMemory> memory = core_.map_queue(
      spec.context, {spec.buffer, shape.bytes(), host::Pin::writable, spec.doorbell_record}, true);
  if (!memory) return memory.error();

  const hca::CqContext context{.ring = ring_in(memory->buffer, shape),
                               .record = memory->record_address,
                               .doorbell_page = core_.doorbell_page(spec.context),
                               .eq = the_eq};
  const Result<std::uint32_t> number = core_.start_queue(
      numbers_, *memory,
      [&](hca::Engine& engine, std::uint32_t cqn) { return engine.create_cq(Cqn{cqn}, context); });
  if (!number) return number.error();
  records_.emplace(Cqn{*number}, Record{spec.context, *memory});
  return Cqn{*number};
}

// The provider has made every entry of the new ring the card's.
Errno Cqs::resize(Cqn cqn, std::uint32_t entries, host::VirtualAddress buffer) {
  const auto found = records_.find(cqn);
  if (found == records_.end() || !is_cq_size(entries)) return Errno::einval;
  Record& cq = found->second;
  const verbs::RingShape shape = cq_shape(entries);
  Result<mellanox::QueueMemory> other =
      core_.map_queue(cq.context, {buffer, shape.bytes(), host::Pin::writable}, false);
  if (!other) return other.error();

  const Errno outcome = core_.run([&](hca::Engine& engine) {
    hca::CqResizeResult result = engine.begin_cq_resize(cqn, ring_in(other->buffer, shape));
    if (result.status == hca::CommandStatus::ok) result = engine.commit_cq_resize(cqn);
    return Answer{result.status, result.at};
  });
  if (outcome == Errno::ok) std::swap(cq.memory.buffer, other->buffer);
  core_.mapper.unmap(*other);
  return outcome;
}

Errno Cqs::destroy(Cqn cqn) {
  const auto found = records_.find(cqn);
  if (found == records_.end()) return Errno::einval;
  if (found->second.users != 0) return Errno::ebusy;
  core_.tear_down([cqn](hca::Engine& engine) { return Answer{engine.destroy_cq(cqn)}; });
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

}  // namespace hcasim::mthca::driver
