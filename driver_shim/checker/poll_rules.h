#pragma once

#include "driver_shim/checker/court.h"

// Polls must give each CQE's completion once, in order, with its request's id.
namespace hcasim::checker {

// Judges a poll, and takes what it has consumed out of the shadow.
void judge_poll(const Court& court, CqShadow& cq, const verbs::Poll& poll);

// Before a post to an empty queue. A flush CQE that had nothing to flush may have been dropped by a
// poll that was not reported, or may yet flush the new requests.
void excuse_idle_flushes(Shadow& shadow, QueueId queue);

// Brings CqContents::doubtful up to date.
const CqContents& contents_of(Shadow& shadow, CqShadow& cq);

}  // namespace hcasim::checker
