#pragma once

#include "models/hca/core.h"

// A responder's queue of what it owes.
namespace hcasim::hca::ib {

// Whether the responder can take on another read or atomic.
bool has_read_resources(const QueuePair& qp);

void queue_reply(Core& core, QueuePair& qp, Reply reply);
// Also keeps the result, since a duplicate must not be executed again.
void queue_atomic_reply(Core& core, QueuePair& qp, AtomicResult result, const Turn& turn);

// Answers a duplicate read or atomic, in its place among the replies and instead of any that is
// still to be given for the same PSNs.
void queue_repeated_reply(Core& core, QueuePair& qp, Reply reply);

// Leaves only the replies that need no memory.
void abandon_reads(QueuePair& qp);

}  // namespace hcasim::hca::ib
