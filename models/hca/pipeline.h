#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "fabric/packet.h"
#include "models/hca/deadlines.h"
#include "models/hca/engine.h"
#include "models/hca/qp_list.h"
#include "sim/fifo.h"

namespace hcasim::hca {

struct PendingDoorbell {
  SendDoorbell doorbell;
  Time arrived{};
  // A WQE that came with it.
  sim::BufferRef wqe;
  std::uint32_t wqe_bytes = 0;
  std::uint16_t counter = 0;
};

struct KeyJob {
  QpRef qp;
  std::uint32_t counter = 0;
  sim::BufferRef page_list;
};

struct OutgoingRequest {
  fabric::Packet packet;
  QpRef qp;
  Qpn qpn{};
  std::uint32_t attempt = 0;
  std::uint32_t counter = 0;  // of its WQE
  ib::Psn end_psn = 0;        // after it, and after the responses that it asks for
  bool wants_answer = false;
  bool ends_message = false;
  Cycles gap{};  // after it, if its QP's packet is the next request too
};

struct OutgoingReply {
  fabric::Packet packet;
  Qpn qpn{};
  bool repeated = false;
  Cycles gap{};  // likewise
};

struct PendingCompletion {
  QpRef qp;
  Cqn cq{};
  Completion completion;
  sim::WorkId work = sim::WorkId::none;
  std::optional<EventType> event;  // in place of a CQE, so that it follows the QP's last one
};

struct PendingEvent {
  std::optional<Eqn> eq;  // by default, the one for asynchronous events
  Event event;
  sim::WorkId work = sim::WorkId::none;
  sim::Leg leg = sim::Leg::execution;
};

// Everything that lies between stages. No stage knows another.
struct Pipeline {
  explicit Pipeline(const Config& config)
      : doorbells{config.doorbell.fifo_depth},
        key_jobs{std::max(config.key_fifo_depth, 1U)},  // never full, on a card with no key engine
        requests{config.requester.fifo_depth},
        replies{config.reply.fifo_depth},
        send_completions{config.completion.fifo_depth},
        receive_completions{config.completion.fifo_depth} {}

  void raise(const PendingEvent& event, Time now) {
    if (!events.full()) events.push(event, now);
  }

  std::vector<FifoLevel> levels() {
    return {{"doorbells", &doorbells.level()},
            {"qps_to_fetch", &to_fetch.level()},
            {"qps_to_execute", &to_execute.level()},
            {"key_jobs", &key_jobs.level()},
            {"requests", &requests.level()},
            {"loopback", &loopback.level()},
            {"qps_to_reply", &to_reply.level()},
            {"replies", &replies.level()},
            {"qps_to_retire", &to_retire.level()},
            {"qps_to_flush", &to_flush.level()},
            {"send_completions", &send_completions.level()},
            {"receive_completions", &receive_completions.level()},
            {"events", &events.level()}};
  }

  sim::Fifo<PendingDoorbell> doorbells;
  QpList to_fetch{&QueuePair::in_fetch_list};
  QpList to_execute{&QueuePair::in_execute_list};
  sim::Fifo<KeyJob> key_jobs;
  sim::Fifo<OutgoingRequest> requests;
  sim::Fifo<fabric::Packet> loopback{8};
  QpList to_reply{&QueuePair::in_reply_list};
  sim::Fifo<OutgoingReply> replies;
  QpList to_retire{&QueuePair::in_retire_list};
  QpList to_flush{&QueuePair::in_flush_list};
  sim::Fifo<PendingCompletion> send_completions;
  sim::Fifo<PendingCompletion> receive_completions;
  // Room for an event from every QP and CQ that a card can have.
  sim::Fifo<PendingEvent> events{1U << 18};
  Deadlines deadlines;
};

}  // namespace hcasim::hca
