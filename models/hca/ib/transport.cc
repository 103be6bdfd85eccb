#include "models/hca/ib/transport.h"

#include <fmt/format.h>

#include <bit>
#include <memory>

#include "fabric/port.h"
#include "models/hca/ib/receive_stage.h"
#include "models/hca/ib/recovery.h"
#include "models/hca/ib/replies.h"
#include "models/hca/ib/reply_stage.h"
#include "models/hca/ib/requester_stage.h"
#include "models/hca/ib/transmit_stage.h"
#include "models/hca/stages/key_stage.h"

namespace hcasim::hca::ib {
namespace {

class InfiniBand final : public Transport {
 public:
  InfiniBand(Core& core, fabric::Port& port)
      : core_{core}, receive_{core, port}, transmit_{core, port} {
    port.attach(transmit_, receive_);
  }

  bool accepts(const QpContext& context, QpState state) const override {
    return state == QpState::init ||
           (std::has_single_bit(context.mtu) && context.mtu >= 256 && context.mtu <= 4096);
  }

  bool offers(Service service, Opcode opcode) const override {
    if (service == Service::ud) return opcode == Opcode::send || opcode == Opcode::send_with_imm;
    if (opcode == Opcode::rdma_read_with_inv) return false;
    return is_reliable(service) || (!is_read_or_atomic(opcode) && opcode != Opcode::send_with_inv);
  }

  void on_modify(QueuePair& qp, QpState to) override {
    if (to == QpState::reset) {
      qp.requester = {};
      qp.responder = {};
    } else if (to == QpState::error) {
      abandon_reads(qp);
    } else if (to == QpState::rtr) {
      qp.responder.expected = qp.context.receive_psn;
    } else if (qp.state == QpState::rtr) {
      const Psn first = qp.context.send_psn;
      qp.requester = {.next = first,
                      .cursor = first,
                      .acknowledged = first,
                      .transmitted = first,
                      .awaited = first};
    }
  }

  void on_sends_abandoned(QueuePair& qp) override { ++qp.requester.attempt; }
  void on_timer(QueuePair& qp) override { ib::on_timer(core_, qp); }

  // The verbs have no other status for a memory management error.
  void on_key_refused(QueuePair& qp, SendRequest& request, KeyRefusal /*refusal*/) override {
    core_.finish(qp, request, Status::mw_bind_err);
  }

  bool is_paused(const QueuePair& qp) const override { return qp.requester.waits_for_receiver; }

  void report_progress(const QueuePair& qp, QpProgress& progress) const override {
    progress.next_send_psn = on_wire(qp.requester.next);
    progress.next_receive_psn = on_wire(qp.responder.expected);
  }

  bool has_prospects(const QueuePair& qp, Time since) const override {
    const bool is_refused_for_ever =
        qp.context.rnr_retry == retry_for_ever && qp.requester.refused_attempt_began >= since;
    if (is_refused_for_ever) return false;
    return qp.deadline != never || qp.in_execute_list || qp.send.packets_queued != 0;
  }

  std::optional<std::string> describe_wait(const QueuePair& qp) const override {
    const RequesterState& state = qp.requester;
    const auto peer = fmt::format("QP {:#x} at LID {}", raw(qp.context.remote_qpn),
                                  raw(qp.context.path.destination));
    if (state.waits_for_receiver || state.refused_attempt_began >= Time{0}) {
      return fmt::format("for {} to post a receive (RNR NAK, with rnr_retry {})", peer,
                         qp.context.rnr_retry);
    }
    if (state.acknowledged >= state.awaited) return std::nullopt;
    return fmt::format("for {} to acknowledge PSN {}{}", peer, on_wire(state.acknowledged),
                       qp.context.timeout == 0 ? " (timeout 0 never retries)" : "");
  }

 private:
  Core& core_;
  // In the order in which they act on an edge.
  ReceiveStage receive_;
  KeyStage keys_{core_};
  RequesterStage requester_{core_};
  ReplyStage reply_{core_};
  TransmitStage transmit_;
};

}  // namespace

std::unique_ptr<Transport> make_transport(Core& core, fabric::Port& port) {
  return std::make_unique<InfiniBand>(core, port);
}

}  // namespace hcasim::hca::ib
