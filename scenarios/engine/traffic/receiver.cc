#include "scenarios/engine/traffic/receiver.h"

#include <fmt/format.h>

#include "scenarios/engine/system.h"
#include "scenarios/engine/traffic/requester.h"

namespace hcasim::scenarios::traffic {

Receiver::Receiver(Responder& responder, const TrafficSettings& settings, std::uint64_t flows)
    : responder_{responder},
      settings_{settings},
      header_bytes_{settings.transport == TrafficTransport::ud ? verbs::grh_bytes : 0},
      stride_{stride_for(header_bytes_ + settings.size)},
      cq_{responder.context().create_cq(static_cast<std::uint32_t>(flows * settings.rx_depth))},
      buffers_{responder.context().make_region(flows * settings.rx_depth * stride_)} {}

verbs::Qp& Receiver::add_flow(Flow& flow) {
  verbs::Qp& qp = responder_.context().create_qp(
      {.service = service_of(settings_.transport),
       .send_cq = &cq_,
       .capacity = {.send_requests = 1, .receive_requests = settings_.rx_depth, .send_sges = 1},
       .qkey = datagram_qkey});
  const std::uint64_t first = inboxes_.size() * settings_.rx_depth;
  inboxes_.push_back({&flow, &qp});
  for (std::uint32_t buffer = 0; buffer < settings_.rx_depth; ++buffer) {
    post_receive(first + buffer);
  }
  return qp;
}

void Receiver::post_receive(std::uint64_t buffer) {
  const Inbox& inbox = inboxes_[buffer / settings_.rx_depth];
  const verbs::Sge room = buffers_.sge(buffer * stride_, static_cast<std::uint32_t>(stride_));
  verbs::require(inbox.qp->post_receive({buffer, {room}}), "post a receive");
  inbox.flow->requester.grant_credit(*inbox.flow);
}

void Receiver::run() {
  while (true) {
    const verbs::Completion completion = cq_.wait().value();
    take(completion);
    post_receive(completion.id);
    progress_.notify();
  }
}

void Receiver::await_the_rest() {
  for (const Inbox& inbox : inboxes_) {
    progress_.wait_for("a message that was sent",
                       [&inbox] { return inbox.received == inbox.flow->posted; });
  }
}

void Receiver::take(const verbs::Completion& completion) {
  Inbox& inbox = inboxes_.at(completion.id / settings_.rx_depth);
  if (completion.status != verbs::Status::success) {
    refuse(inbox, fmt::format("has status {}", sim::name_of(completion.status)));
  }
  if (completion.length != header_bytes_ + settings_.size) {
    refuse(inbox,
           fmt::format("has {} B, not {}", completion.length, header_bytes_ + settings_.size));
  }
  host::SimulatedAddressSpace& memory = responder_.context().memory();
  const host::VirtualAddress data = buffers_.address + completion.id * stride_ + header_bytes_;
  const Content expected = source_content(settings_, inbox.flow->requester.node(),
                                          inbox.received % source_count(settings_));
  if (const auto wrong = first_wrong_byte(memory, data, expected)) {
    refuse(inbox, fmt::format("is wrong from byte {}", *wrong));
  }
  // Or stale data could pass for the next message.
  memory.fill(data, settings_.size, 0);
  ++inbox.received;
}

void Receiver::refuse(const Inbox& inbox, const std::string& flaw) const {
  throw Failure{fmt::format("on {}, message {} of QP {:#x} {}", responder_.node().name(),
                            inbox.received + 1, raw(inbox.qp->number()), flaw)};
}

}  // namespace hcasim::scenarios::traffic
