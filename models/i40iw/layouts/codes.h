#pragma once

#include <optional>

#include "models/i40iw/layouts/cqe.h"
#include "models/i40iw/layouts/events.h"

// The card's codes, and what the verbs call them.
namespace hcasim::i40iw {

struct Operation {
  hca::Opcode opcode{};
  bool solicited = false;
};
// Nothing for a code that the card does not know.
std::optional<Operation> operation_of(WqeOpcode code);
// Only a send can be solicited. What the card cannot do is a NOP.
WqeOpcode wqe_opcode_of(hca::Opcode opcode, bool solicited);

FlushCode flush_code_of(hca::Status status);
hca::Status status_of(FlushCode code);

// What a program hears of an asynchronous event. Nothing if it only ends a connection in order.
std::optional<hca::EventType> event_of(AeCode code);

}  // namespace hcasim::i40iw
