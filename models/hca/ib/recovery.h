#pragma once

#include <cstdint>

#include "models/hca/core.h"

// How a reliable requester goes back: on a timeout, a NAK or a missing response.
namespace hcasim::hca::ib {

// Runs the ACK timer afresh if an answer is still due, and stops it otherwise.
void restart_ack_timer(Core& core, QueuePair& qp);
void on_timer(Core& core, QueuePair& qp);

// The peer has shown that a packet was lost. More signs of the same loss change nothing.
void on_loss(Core& core, QueuePair& qp);
void on_receiver_not_ready(Core& core, QueuePair& qp, std::uint8_t timer);

// Ends the oldest unfinished request with an error.
void give_up(Core& core, QueuePair& qp, Status status);

}  // namespace hcasim::hca::ib
