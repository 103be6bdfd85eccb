#include "models/hca/iwarp/transport.h"

#include <fmt/format.h>

#include "models/hca/iwarp/receive_stage.h"
#include "models/hca/iwarp/request_stage.h"
#include "models/hca/iwarp/response_stage.h"
#include "models/hca/iwarp/retransmit_stage.h"
#include "models/hca/iwarp/transmit_stage.h"
#include "models/hca/stages/key_stage.h"

namespace hcasim::hca::iwarp {
namespace {

class Iwarp final : public Transport {
 public:
  Iwarp(Core& core, fabric::Port& port)
      : stack_{core}, receive_{stack_, negotiation_, port}, transmit_{stack_, port} {
    port.attach(transmit_, receive_);
  }

  Connections* connections() override { return &negotiation_; }

  bool accepts(const QpContext& context, QpState /*state*/) const override {
    return context.service == Service::rc;
  }

  bool offers(Service /*service*/, Opcode opcode) const override {
    return opcode == Opcode::send || opcode == Opcode::send_with_inv ||
           opcode == Opcode::rdma_write || is_read(opcode);
  }

  void on_modify(QueuePair& qp, QpState to) override {
    Connection* connection = stack_.table.find(qp);
    if (connection == nullptr) return;
    if (to == QpState::sqd) negotiation_.close(connection->id);
    if (to == QpState::error || to == QpState::reset) {
      stack_.table.detach(*connection);
      stack_.abort(*connection, ConnectionEvent::Kind::reset);
    }
  }

  // A QP that still has its connection has failed by itself.
  void on_sends_abandoned(QueuePair& qp) override {
    Connection* connection = stack_.table.find(qp);
    if (connection == nullptr) return;
    if (!receives_fpdus_in(connection->phase)) {
      return stack_.abort(*connection, ConnectionEvent::Kind::reset);
    }
    const Failure bad_wqe{.reason = Failure::Reason::bad_wqe};
    stack_.terminate(*connection, connection->outbound.failure.value_or(bad_wqe));
  }

  void on_timer(QueuePair& /*qp*/) override { broken_invariant("only TCP has timers"); }

  void on_key_refused(QueuePair& qp, SendRequest& request, KeyRefusal refusal) override {
    stack_.fail_request(qp, request, {.reason = Failure::Reason::key_refused, .key = refusal});
  }

  bool is_paused(const QueuePair& /*qp*/) const override { return false; }

  bool has_prospects(const QueuePair& qp, Time /*since*/) const override {
    const Connection* connection = stack_.table.find(qp);
    return connection != nullptr &&
           (!connection->sender.unacknowledged.empty() || qp.in_execute_list || qp.in_reply_list);
  }

  std::optional<std::string> describe_wait(const QueuePair& qp) const override {
    const Connection* connection = stack_.table.find(qp);
    if (connection == nullptr) return "for a connection";
    const auto peer =
        fmt::format("port {} of node {}", connection->remote.port, raw(connection->remote.node));
    if (connection->phase < Phase::streaming) return "for " + peer + " to finish connecting";
    if (connection->phase > Phase::streaming) return "for " + peer + " to close the connection";
    if (!connection->sender.unacknowledged.empty()) return "for " + peer + " to acknowledge";
    if (!connection->outbound.reads.empty()) return "for " + peer + " to answer a read";
    return std::nullopt;
  }

 private:
  Stack stack_;
  Negotiation negotiation_{stack_};
  // In the order in which they act on an edge.
  RetransmitStage retransmit_{stack_};
  ReceiveStage receive_;
  KeyStage keys_{stack_.core};
  RequestStage requests_{stack_};
  ResponseStage responses_{stack_};
  TransmitStage transmit_;
};

}  // namespace

std::unique_ptr<Transport> make_transport(Core& core, fabric::Port& port) {
  return std::make_unique<Iwarp>(core, port);
}

}  // namespace hcasim::hca::iwarp
