#include "models/hca/ib/replies.h"

#include <algorithm>
#include <utility>

namespace hcasim::hca::ib {
namespace {

// Past this many waiting replies, an ACK replaces the one before it.
constexpr std::size_t coalescing_depth = 16;
// Room for every read that may be outstanding, an ACK after each, and as many duplicates.
constexpr std::size_t max_replies = 1024;

bool is_plain_ack(const Reply& reply) {
  return reply.operation == wire::Operation::ack &&
         wire::ack_kind(reply.syndrome) == wire::AckKind::ack;
}

Psn end_of(const Reply& reply, std::uint32_t mtu) {
  return reply.psn + packets_for(reply.source.length, mtu);
}

}  // namespace

bool has_read_resources(const QueuePair& qp) {
  const auto in_use = std::ranges::count_if(qp.responder.replies, [](const Reply& reply) {
    return reply.operation != wire::Operation::ack && !reply.repeated;
  });
  return in_use < qp.context.responder_resources;
}

void queue_reply(Core& core, QueuePair& qp, Reply reply) {
  sim::Queue<Reply>& replies = qp.responder.replies;
  reply.msn = qp.responder.msn;
  if (replies.size() >= coalescing_depth && is_plain_ack(reply) && is_plain_ack(replies.back())) {
    reply.ready = std::max(reply.ready, replies.back().ready);
    replies.back() = std::move(reply);
  } else if (replies.size() < max_replies) {
    replies.push(std::move(reply));
  }
  core.pipeline.to_reply.add(qp, replies.front().ready);
}

void queue_atomic_reply(Core& core, QueuePair& qp, AtomicResult result, const Turn& turn) {
  sim::Queue<AtomicResult>& atomics = qp.responder.atomics;
  atomics.push(result);
  if (atomics.size() > qp.context.responder_resources) atomics.pop();
  queue_reply(core, qp,
              {.operation = wire::Operation::atomic_ack,
               .psn = result.psn,
               .ready = turn.now,
               .work = turn.work,
               .original = result.original});
}

void queue_repeated_reply(Core& core, QueuePair& qp, Reply reply) {
  sim::Queue<Reply>& replies = qp.responder.replies;
  const std::uint32_t mtu = qp.context.mtu;
  reply.msn = qp.responder.msn;
  reply.repeated = true;

  for (std::size_t index = replies.size(); index-- > 0;) {
    const Reply& other = replies[index];
    const bool overlaps = other.psn < end_of(reply, mtu) && reply.psn < end_of(other, mtu);
    if (overlaps && other.operation != wire::Operation::ack) replies.erase(index);
  }
  if (replies.size() >= max_replies) return;
  std::size_t place = 0;
  while (place < replies.size() && replies[place].psn < reply.psn) ++place;
  replies.insert(place, std::move(reply));
  core.pipeline.to_reply.add(qp, replies.front().ready);
}

void abandon_reads(QueuePair& qp) {
  sim::Queue<Reply>& replies = qp.responder.replies;
  for (std::size_t index = replies.size(); index-- > 0;) {
    if (replies[index].operation == wire::Operation::read_response) replies.erase(index);
  }
}

}  // namespace hcasim::hca::ib
