#pragma once

#include <functional>

#include "driver_shim/cm/ib/messages.h"
#include "driver_shim/verbs/context.h"
#include "sim/queue.h"
#include "sim/thread.h"

namespace hcasim::cm {

// QP1, with a thread for each direction.
class MadPort {
 public:
  using Receive = std::function<void(verbs::Lid from, const Mad& mad)>;

  MadPort(sim::Scheduler& scheduler, verbs::Context& context, Receive receive);

  // Queues the datagram, and returns at once.
  void send(verbs::Lid to, const Mad& mad);

 private:
  struct Letter {
    verbs::Lid to;
    Mad mad;
  };

  verbs::Qp& make_qp();
  void post_receive(std::uint64_t slot);
  [[noreturn]] void send_forever();
  void receive_forever();

  verbs::Context& context_;
  Receive receive_;
  verbs::Region send_buffer_;
  verbs::Region receive_buffers_;
  verbs::Cq& send_cq_;
  verbs::Cq& receive_cq_;
  verbs::Qp& qp_;
  sim::Queue<Letter> outbox_;
  sim::Signal posted_;
  std::optional<sim::Thread> sender_;
  std::optional<sim::Thread> receiver_;
};

}  // namespace hcasim::cm
