#include "driver_shim/mthca/provider/srq.h"

#include <mutex>
#include <utility>

namespace hcasim::mthca::provider {

Srq::Srq(Context& context, verbs::Srqn srqn, const verbs::SrqSpec& spec)
    : verbs::Srq{context.driver(), srqn},
      context_{context},
      spec_{spec},
      slots_{context.memory(), spec.buffer, 0, spec.ring},
      entries_(slots_.count()) {
  for (std::uint32_t index = 1; index < slots_.count(); ++index) append_free(index);
  context_.write_record(spec_.doorbell_record, RecordType::srq, raw(srqn), 0);
}

void Srq::append_free(std::uint32_t index) {
  entries_[last_free_].next_free = index;
  if (!context_.links_late()) slots_.point(slots_.address(last_free_), slots_.address(index));
  last_free_ = index;
  ++room_;
}

Errno Srq::post_receives(Receives list) {
  return verbs::reported_post(context_.observer(),
                              {.queue = verbs::shared_queue(number()), .receives = list},
                              [&] { return write_receives(list); });
}

Errno Srq::write_receives(Receives list) {
  const std::scoped_lock lock{posting_};
  if (const Errno fault = check_receives(list, room_, max_sges()); fault != Errno::ok) return fault;
  room_ -= static_cast<std::uint32_t>(list.size());

  Credits credits{context_, raw(number())};
  for (const verbs::ReceiveRequest& request : list) {
    context_.host().spend(host::CpuTask::post_receive, context_.cpu().post_receive);
    const std::uint32_t address = slots_.address(first_free_);
    slots_.write_scatter_list(address, request.local, true);
    entries_[first_free_].id = request.id;
    first_free_ = entries_[first_free_].next_free;
    ++posted_;
    if (!context_.is_tavor()) continue;
    chain(address);
    credits.add(address, 0);
  }
  credits.ring();
  context_.write_record(spec_.doorbell_record, RecordType::srq, raw(number()), posted_);
  return Errno::ok;
}

void Srq::chain(std::uint32_t address) {
  if (context_.links_late()) slots_.unlink(address);
  slots_.edit_link(address,
                   [](NextSegment& link) { link.set<NextSegment::next_has_doorbell>(false); });
  if (const std::optional<std::uint32_t> previous = std::exchange(last_posted_, address)) {
    if (context_.links_late()) slots_.point(*previous, address);
    slots_.edit_link(*previous,
                     [](NextSegment& link) { link.set<NextSegment::next_has_doorbell>(true); });
  }
}

std::optional<std::uint64_t> Srq::retire(std::uint32_t address) {
  const std::uint32_t index = slots_.index_of(address);
  if (index >= entries_.size() || !entries_[index].id) return std::nullopt;
  append_free(index);
  return std::exchange(entries_[index].id, std::nullopt);
}

void Srq::release_memory() { context_.memory().release(spec_.buffer, spec_.ring.bytes()); }

}  // namespace hcasim::mthca::provider
