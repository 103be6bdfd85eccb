#include "driver_shim/i40iw/driver/cqs.h"

#include "driver_shim/i40iw/driver/description.h"
#include "driver_shim/i40iw/driver/event_queue.h"
#include "driver_shim/i40iw/geometry.h"

namespace hcasim::i40iw::driver {

Cqs::Cqs(Core& core)
    : core_{core},
      numbers_{first_cq, first_cq + core.attributes.max_cq,
               verbs::NumberAllocator::Reuse::when_all_have_been_used} {}

Result<Cqn> Cqs::create(const verbs::CqSpec& spec) {
  if (spec.timestamps) return Errno::eopnotsupp;
  if (!core_.owners.has(spec.context) || spec.entries < 2 || spec.entries > max_cq_entries) {
    return Errno::einval;
  }
  if (core_.health() != Errno::ok) return core_.health();
  const Result<QueueBuffer> buffer =
      core_.map_queue(*core_.owners.context(spec.context).memory, spec.buffer, buffer_bytes(spec));
  if (!buffer) return buffer.error();
  const std::optional<std::uint32_t> number = numbers_.allocate();
  if (!number) {
    core_.release(buffer->holding);
    return Errno::enomem;
  }

  const Cqn cqn{*number};
  const hca::CqContext context{
      .ring = {.pages = buffer->pages, .entries = spec.entries, .stride = Cqe::size},
      .record = buffer->shadow,
      .eq = completion_events,
      .spare_entries = 1};
  core_.run([&](hca::Engine& engine) { return engine.create_cq(cqn, context); });
  records_.emplace(cqn, Record{spec.context, buffer->holding});
  return cqn;
}

Errno Cqs::destroy(Cqn cqn) {
  const auto found = records_.find(cqn);
  if (found == records_.end()) return Errno::einval;
  if (found->second.users != 0) return Errno::ebusy;
  core_.run([&](hca::Engine& engine) { return engine.destroy_cq(cqn); });
  core_.release(found->second.holding);
  numbers_.free(raw(cqn));
  records_.erase(found);
  return Errno::ok;
}

void Cqs::destroy_all(ContextId context) {
  for (const Cqn cqn : verbs::owned_by(context, records_)) {
    invariant(destroy(cqn) == Errno::ok, "QPs go before their CQs");
  }
}

}  // namespace hcasim::i40iw::driver
