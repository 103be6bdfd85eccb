#include "driver_shim/mthca/provider/send_queue.h"

#include <algorithm>

#include "driver_shim/mthca/geometry.h"
#include "driver_shim/mthca/provider/wqe_builder.h"
#include "models/mellanox/codes.h"

namespace hcasim::mthca::provider {

SendQueue::SendQueue(Context& context, hca::Qpn qpn, const verbs::QpSpec& spec)
    : context_{context},
      qpn_{qpn},
      spec_{spec},
      slots_{context.memory(), spec.buffer, send_offset(spec), spec.send},
      record_{context.allocate_record()} {
  if (context.is_tavor() && spec.service == hca::Service::ud &&
      spec.role != verbs::QpRole::general_services) {
    vectors_ = context.make_region(std::uint64_t{slots_.count()} * AddressVector::size,
                                   hca::Access::none, spec.pd);
  }
  reset();
}

void SendQueue::reset() {
  posted_ = {};
  context_.write_record(record_, RecordType::sq, raw(qpn_), 0);
}

void SendQueue::release_vectors() {
  if (!vectors_) return;
  require(context_.driver().deregister_region(vectors_->key), "free a QP's address vectors");
  context_.memory().release(vectors_->address, vectors_->length);
}

// Arbel may read ahead along these links. They wait for the first post, so that a QP that never
// sends costs no simulated memory.
void SendQueue::form_ring() {
  for (std::uint32_t index = 0; index < slots_.count(); ++index) {
    NextSegment link;
    link.set_next_address(slots_.address(index + 1));
    slots_.write(slots_.address(index), link.bytes);
  }
  ring_formed_ = true;
}

void SendQueue::post(std::span<const verbs::SendRequest> list) {
  if (list.empty()) return;
  if (!context_.is_tavor() && !ring_formed_) form_ring();
  context_.host().spend(host::CpuTask::post_send, context_.cpu().post_call);
  const std::size_t limit = context_.is_tavor() ? list.size() : SendDoorbell::arbel_max_wqes;
  while (!list.empty()) {
    const std::size_t count = std::min(list.size(), limit);
    post_with_one_doorbell(list.first(count));
    list = list.subspan(count);
  }
}

void SendQueue::post_with_one_doorbell(std::span<const verbs::SendRequest> list) {
  SendDoorbell doorbell;
  if (context_.is_tavor()) {
    doorbell.set<SendDoorbell::tavor_block>(slots_.address(posted_.head()) / wqe_alignment);
  } else {
    doorbell.set<SendDoorbell::arbel_count>(static_cast<std::uint8_t>(list.size()));
    doorbell.set<SendDoorbell::arbel_counter>(static_cast<std::uint16_t>(head()));
  }
  doorbell.set<SendDoorbell::fence>(list.front().fence);
  doorbell.set<SendDoorbell::opcode>(mellanox::code_of(list.front().opcode));
  doorbell.set<SendDoorbell::qpn>(qpn_);
  doorbell.set<SendDoorbell::units>(push(list.front(), true));
  // Arbel counts every WQE, so each of its links says that the next has a doorbell.
  for (const verbs::SendRequest& request : list.subspan(1)) push(request, !context_.is_tavor());
  context_.write_record(record_, RecordType::sq, raw(qpn_), static_cast<std::uint16_t>(head()));
  context_.ring(doorbell);
}

std::uint8_t SendQueue::push(const verbs::SendRequest& request, bool has_doorbell) {
  context_.host().spend(host::CpuTask::post_send, context_.cpu().post_request);
  const std::uint32_t address = slots_.address(posted_.head());
  WqeSetting setting{spec_, context_.attributes().lid, head()};
  if (vectors_) {
    setting.vector = vectors_->sge(std::uint64_t{slots_.index_of(address)} * AddressVector::size,
                                   AddressVector::size);
  }
  const WqeBytes wqe = build_send(request, setting, context_.memory());
  // On Tavor an empty link ends the chain. Arbel's old link stays.
  const std::uint32_t kept = context_.is_tavor() ? 0 : NextSegment::link_bytes;
  slots_.write(address + kept, ConstBytes{wqe.data(), wqe.size()}.subspan(kept));

  const auto units = static_cast<std::uint8_t>(wqe.size() / wqe_unit_bytes);
  slots_.edit_link(slots_.address(posted_.head() + slots_.count() - 1), [&](NextSegment& link) {
    link.set_next_address(address);
    link.set<NextSegment::next_opcode>(mellanox::code_of(request.opcode));
    link.set<NextSegment::next_has_doorbell>(has_doorbell);
    link.set<NextSegment::next_fence>(request.fence);
    link.set<NextSegment::next_units>(units);
  });
  posted_.push(request.id);
  return units;
}

}  // namespace hcasim::mthca::provider
