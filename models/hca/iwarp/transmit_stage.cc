#include "models/hca/iwarp/transmit_stage.h"

#include <algorithm>
#include <utility>

namespace hcasim::hca::iwarp {

TransmitStage::TransmitStage(Stack& stack, fabric::Port& port)
    : PipelineStage{stack.core, Block::transmit}, stack_{stack}, port_{port} {
  chip_.probes.fifos.push_back({"tcp_stream", &stack_.tcp.stream.level()});
  chip_.probes.fifos.push_back({"tcp_express", &stack_.tcp.express.level()});
  stack_.tcp.stream.set_consumer(*this);
  stack_.tcp.express.set_consumer(*this);
  pipeline_.loopback.add_producer(*this);
}

void TransmitStage::tick(Time now) {
  if (next_wake() > now) return;
  Tcp& tcp = stack_.tcp;
  sim::Fifo<Outgoing>& fifo = due_at(tcp.express) <= now ? tcp.express : tcp.stream;
  serve(fifo.front());
  fifo.pop();
  stay_busy(now, chip_.config.transmit);
}

Time TransmitStage::next_wake() const {
  return when_free(std::min(due_at(stack_.tcp.express), due_at(stack_.tcp.stream)));
}

Time TransmitStage::due_at(const sim::Fifo<Outgoing>& fifo) const {
  if (fifo.empty()) return never;
  const Outgoing& first = fifo.front();
  if (first.header.destination == chip_.lid) {
    return pipeline_.loopback.full() ? never : fifo.ready_at();
  }
  return std::max(fifo.ready_at(), port_.can_send_at(first.packet));
}

void TransmitStage::serve(Outgoing& outgoing) {
  using enum Outgoing::Kind;
  if (outgoing.kind == reset) return send(std::move(outgoing.packet), Qpn{}, false);
  if (outgoing.kind == request) stack_.requests.give_back();
  if (outgoing.kind == response) stack_.responses.give_back();

  Connection* connection = stack_.table.find(outgoing.connection);
  if (connection == nullptr || !stack_.tcp.prepare_to_leave(*connection, outgoing)) return;
  QueuePair* qp = connection->qp;
  send(std::move(outgoing.packet), qp == nullptr ? Qpn{} : qp->qpn,
       outgoing.kind == retransmission);
  if (outgoing.kind == request && qp != nullptr && --qp->send.packets_queued == 0) {
    core_.resume_execution(*qp);
  }
  stack_.remove_if_done(*connection);
}

void TransmitStage::send(fabric::Packet packet, Qpn qpn, bool retransmission) {
  if (chip_.failed) return;
  if (!chip_.link_up) return chip_.counters.add(Counter::send_discards);
  chip_.probes.packet_sent.emit({qpn, retransmission, wire::wire_size(packet)});
  if (wire::destination_of(packet) == chip_.lid) {
    return pipeline_.loopback.push(std::move(packet), chip_.now());
  }
  chip_.counters.add(Counter::packets_sent);
  chip_.counters.add(Counter::words_sent, wire::frame_size(packet) / 4);
  port_.send(std::move(packet));
}

}  // namespace hcasim::hca::iwarp
