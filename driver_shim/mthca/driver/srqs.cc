#include "driver_shim/mthca/driver/srqs.h"

#include "driver_shim/mthca/geometry.h"

namespace hcasim::mthca::driver {

Result<Srqn> Srqs::create(const verbs::SrqSpec& spec) {
  if (spec.xrc) return Errno::eopnotsupp;
  if (!core_.owners.has(spec.pd) || !can_follow(core_.chip(), spec.ring) ||
      spec.ring.entries() < 2) {
    return Errno::einval;
  }
  const ContextId owner = core_.owners.owner_of(spec.pd);
  const Result<mellanox::QueueMemory> memory = core_.map_queue(
      owner, {spec.buffer, spec.ring.bytes(), host::Pin::read_only, spec.doorbell_record}, true);
  if (!memory) return memory.error();

  const hca::SrqContext context{
      .queue = {ring_in(memory->buffer, spec.ring), memory->record_address, true},
      .pd = spec.pd,
      .doorbell_page = core_.doorbell_page(owner)};
  const Result<std::uint32_t> number =
      core_.start_queue(numbers_, *memory, [&](hca::Engine& engine, std::uint32_t srqn) {
        return engine.create_srq(Srqn{srqn}, context);
      });
  if (!number) return number.error();
  records_.emplace(Srqn{*number}, Record{owner, spec, *memory});
  core_.owners.hold(spec.pd);
  return Srqn{*number};
}

// The card cannot resize an SRQ.
Errno Srqs::modify(Srqn srqn, const verbs::SrqChange& change) {
  const auto found = records_.find(srqn);
  if (found == records_.end() || change.max_wr) return Errno::einval;
  if (!change.limit) return Errno::ok;
  if (*change.limit >= found->second.spec.ring.entries()) return Errno::einval;
  return core_.run(
      [&](hca::Engine& engine) { return Answer{engine.arm_srq(srqn, *change.limit)}; });
}

Result<verbs::SrqAttributes> Srqs::query(Srqn srqn) {
  const auto found = records_.find(srqn);
  if (found == records_.end()) return Errno::einval;
  const verbs::RingShape ring = found->second.spec.ring;
  verbs::SrqAttributes attributes{ring.entries() - 1,
                                  (ring.stride() - NextSegment::size) / DataSegment::size};
  const Errno outcome = core_.run([&](hca::Engine& engine) {
    attributes.limit = engine.query_srq(srqn).limit;
    return Answer{};
  });
  if (outcome != Errno::ok) return outcome;
  return attributes;
}

Errno Srqs::destroy(Srqn srqn) {
  const auto found = records_.find(srqn);
  if (found == records_.end()) return Errno::einval;
  if (found->second.users != 0) return Errno::ebusy;
  core_.tear_down([srqn](hca::Engine& engine) { return Answer{engine.destroy_srq(srqn)}; });
  core_.mapper.unmap(found->second.memory);
  core_.owners.release(found->second.spec.pd);
  records_.erase(found);
  numbers_.free(raw(srqn));
  return Errno::ok;
}

void Srqs::destroy_all(ContextId context) {
  for (const Srqn srqn : verbs::owned_by(context, records_)) {
    invariant(destroy(srqn) == Errno::ok, "an SRQ's QPs go before it does");
  }
}

}  // namespace hcasim::mthca::driver
