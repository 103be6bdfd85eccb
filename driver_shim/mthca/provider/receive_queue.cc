#include "driver_shim/mthca/provider/receive_queue.h"

#include "driver_shim/mellanox/work_requests.h"

namespace hcasim::mthca::provider {

Errno check_receives(Receives list, std::uint32_t room, std::uint32_t max_sges) {
  if (list.size() > room) return Errno::enomem;
  for (const verbs::ReceiveRequest& request : list) {
    if (request.local.size() > max_sges) return Errno::enomem;
    if (!mellanox::lengths_fit(request.local)) return Errno::einval;
  }
  return Errno::ok;
}

void Credits::add(std::uint32_t address, std::uint8_t units) {
  if (count_ == 0) {
    doorbell_.set<ReceiveDoorbell::block>(address / wqe_alignment);
    doorbell_.set<ReceiveDoorbell::units>(units);
  }
  if (++count_ == ReceiveDoorbell::max_wqes) ring();
}

void Credits::ring() {
  if (count_ == 0) return;
  doorbell_.set<ReceiveDoorbell::number>(number_);
  doorbell_.set<ReceiveDoorbell::count>(static_cast<std::uint8_t>(count_));
  count_ = 0;
  context_.ring(doorbell_);
}

ReceiveQueue::ReceiveQueue(Context& context, hca::Qpn qpn, const verbs::QpSpec& spec)
    : context_{context},
      qpn_{qpn},
      slots_{context.memory(), spec.buffer, 0, spec.receive},
      record_{spec.doorbell_record} {
  write_record();
}

void ReceiveQueue::reset() {
  posted_ = {};
  write_record();
}

// The pre-linking: Tavor reads a WQE's link when it fetches the WQE, and never again, so the link
// must be there before the next WQE is. It is done at the first post, so that a QP that never
// receives costs no simulated memory.
void ReceiveQueue::form_ring() {
  for (std::uint32_t index = 0; index < slots_.count(); ++index) {
    NextSegment link;
    link.set_next_address(slots_.address(index + 1));
    if (context_.is_tavor()) {
      link.set<NextSegment::linked>(true);
    } else {
      const std::uint32_t bytes = std::min(slots_.stride(), limits_of(Chip::arbel).max_wqe_bytes);
      link.set<NextSegment::next_units>(static_cast<std::uint8_t>(bytes / wqe_unit_bytes));
    }
    slots_.write(slots_.address(index), link.bytes);
  }
  ring_formed_ = true;
}

void ReceiveQueue::post(Receives list) {
  if (!ring_formed_ && !context_.links_late()) form_ring();
  Credits credits{context_, raw(qpn_)};
  for (const verbs::ReceiveRequest& request : list) {
    context_.host().spend(host::CpuTask::post_receive, context_.cpu().post_receive);
    const std::uint32_t address = slots_.address(posted_.head());
    const std::uint8_t units =
        slots_.write_scatter_list(address, request.local, !context_.is_tavor());
    if (context_.is_tavor()) chain(address, units);
    posted_.push(request.id);
    if (context_.is_tavor()) credits.add(address, units);
  }
  credits.ring();
  write_record();
}

// Makes the WQE at the head the end of the chain, and gives the one before it its size.
void ReceiveQueue::chain(std::uint32_t address, std::uint8_t units) {
  const std::uint32_t previous = slots_.address(posted_.head() + slots_.count() - 1);
  if (context_.links_late()) {
    slots_.unlink(address);
    slots_.point(previous, address);
  }
  slots_.edit_link(address, [](NextSegment& link) {
    link.set<NextSegment::next_has_doorbell>(true);
    link.set<NextSegment::next_units>(0);
    link.set<NextSegment::signalled>(true);
  });
  slots_.edit_link(previous, [units](NextSegment& link) {
    link.set<NextSegment::next_has_doorbell>(true);
    link.set<NextSegment::next_units>(units);
  });
}

void ReceiveQueue::write_record() {
  context_.write_record(record_, RecordType::rq, raw(qpn_),
                        static_cast<std::uint16_t>(posted_.head()));
}

}  // namespace hcasim::mthca::provider
