#include "driver_shim/mlx4/provider/srq.h"

#include <algorithm>

#include "driver_shim/mlx4/provider/context.h"
#include "driver_shim/mlx4/provider/cq.h"
#include "driver_shim/mlx4/provider/rings.h"

namespace hcasim::mlx4::provider {

verbs::Result<verbs::RingShape> Srq::shape_for(const verbs::SrqConfig& config,
                                               const verbs::DeviceAttributes& card) {
  if (config.capacity > card.max_srq_wr || config.sges > card.max_srq_sge) {
    return verbs::Errno::einval;
  }
  return verbs::RingShape{
      log2_up(config.capacity + 1),
      log2_up(SrqLinkSegment::size + std::max(config.sges, 1U) * DataSegment::size)};
}

Srq::Srq(Context& context, verbs::Srqn srqn, const verbs::SrqSpec& spec)
    : verbs::Srq{context.driver(), srqn},
      context_{context},
      spec_{spec},
      slots_(spec.ring.entries()),
      tail_{spec.ring.entries() - 1},
      room_{spec.ring.entries() - 1} {
  for (std::uint32_t index = 0; index < tail_; ++index) link(index, index + 1);
}

std::uint32_t Srq::max_sges() const {
  return (spec_.ring.stride() - SrqLinkSegment::size) / DataSegment::size;
}

verbs::Errno Srq::write_receive(const verbs::ReceiveRequest& request) {
  const std::uint32_t list_bytes = spec_.ring.stride() - SrqLinkSegment::size;
  if (request.local.size() > max_sges()) return verbs::Errno::enomem;
  if (room_ == 0) return verbs::Errno::enomem;
  if (!lengths_fit(request.local)) return verbs::Errno::einval;
  --room_;  // before the sleep, since the threads of several QPs may post
  context_.host().spend(host::CpuTask::post_receive, context_.cpu().post_receive);
  write_scatter_list(context_.memory(), address_of(head_) + SrqLinkSegment::size, list_bytes,
                     request.local);
  slots_[head_].id = request.id;
  head_ = slots_[head_].next;
  ReceiveDoorbellRecord record;
  record.set<ReceiveDoorbellRecord::posted>(++posted_);
  context_.memory().write(spec_.doorbell_record, record.bytes);
  return verbs::Errno::ok;
}

std::optional<std::uint64_t> Srq::retire(std::uint16_t index) {
  if (index >= slots_.size() || !slots_[index].id) return std::nullopt;
  link(tail_, index);
  tail_ = index;
  ++room_;
  return std::exchange(slots_[index].id, std::nullopt);
}

void Srq::release_memory() {
  if (spec_.xrc) context_.cq(spec_.xrc->cq).purge(number());
  context_.memory().release(spec_.buffer, spec_.ring.bytes());
}

host::VirtualAddress Srq::address_of(std::uint32_t index) const {
  return spec_.buffer + (std::uint64_t{index} << spec_.ring.log_stride);
}

void Srq::link(std::uint32_t from, std::uint32_t to) {
  slots_[from].next = static_cast<std::uint16_t>(to);
  SrqLinkSegment segment;
  segment.set<SrqLinkSegment::next_index>(slots_[from].next);
  context_.memory().write(address_of(from), segment.bytes);
}

}  // namespace hcasim::mlx4::provider
