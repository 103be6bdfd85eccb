#include "driver_shim/cm/ib/mad_port.h"

#include <utility>

namespace hcasim::cm {
namespace {

// Datagrams that find no buffer are dropped, and their senders repeat them.
constexpr std::uint32_t receive_slots = 255;
constexpr std::uint32_t slot_bytes = verbs::grh_bytes + Mad::size;

}  // namespace

MadPort::MadPort(sim::Scheduler& scheduler, verbs::Context& context, Receive receive)
    : context_{context},
      receive_{std::move(receive)},
      send_buffer_{context.make_region(Mad::size, verbs::Access::none)},
      receive_buffers_{context.make_region(std::uint64_t{receive_slots} * slot_bytes)},
      send_cq_{context.create_cq(1)},
      receive_cq_{context.create_cq(receive_slots)},
      qp_{make_qp()} {
  for (std::uint32_t slot = 0; slot < receive_slots; ++slot) post_receive(slot);
  sender_.emplace(scheduler, "MAD sender", [this] { send_forever(); });
  receiver_.emplace(scheduler, "MAD receiver", [this] { receive_forever(); });
}

verbs::Qp& MadPort::make_qp() {
  return context_.create_qp(
      {.service = verbs::Service::ud,
       .send_cq = &send_cq_,
       .receive_cq = &receive_cq_,
       .capacity = {.send_requests = 1, .receive_requests = receive_slots, .send_sges = 1},
       .role = verbs::QpRole::general_services,
       .blueflame = false,
       .qkey = verbs::general_services_qkey});
}

void MadPort::send(verbs::Lid to, const Mad& mad) {
  outbox_.push({to, mad});
  posted_.notify();
}

void MadPort::post_receive(std::uint64_t slot) {
  require(qp_.post_receive({slot, {receive_buffers_.sge(slot * slot_bytes, slot_bytes)}}),
          "post a receive for a MAD");
}

void MadPort::send_forever() {
  while (true) {
    posted_.wait_for("a MAD to send", [this] { return !outbox_.empty(); });
    const Letter letter = outbox_.front();
    outbox_.pop();
    context_.memory().write(send_buffer_.address, letter.mad.bytes);
    const verbs::Destination peer{
        {letter.to}, verbs::general_services_qpn, verbs::general_services_qkey};
    require(qp_.post_send({.local = {send_buffer_.whole()}, .destination = peer}), "send a MAD");
    send_cq_.wait();
  }
}

// A flush means that the QP has stopped for good.
void MadPort::receive_forever() {
  while (const auto completion = receive_cq_.wait(verbs::WaitMode::interrupt)) {
    if (completion->status == verbs::Status::wr_flush_err) return;
    Mad mad;
    context_.memory().read(
        receive_buffers_.address + completion->id * slot_bytes + verbs::grh_bytes, mad.bytes);
    post_receive(completion->id);
    if (completion->length == slot_bytes) receive_(completion->source_lid, mad);
  }
}

}  // namespace hcasim::cm
