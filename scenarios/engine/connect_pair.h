#pragma once

#include "driver_shim/verbs/qp.h"
#include "scenarios/engine/node.h"

namespace hcasim::scenarios {

// One end of a connection that is yet to be made. Its QP is in INIT.
struct Endpoint {
  Node& node;
  verbs::Qp& qp;
  verbs::ConnectionSettings settings;  // but for the starting PSN, which the CM draws
};

// Connects two RC QPs by the CM's messages, with one thread playing both programs. Each end keeps
// its own timers and retry counts, where a REQ would impose the active end's on both.
// QPs of one node need no messages. Throws Failure or verbs::Error.
void connect_pair(const Endpoint& active, const Endpoint& passive);

}  // namespace hcasim::scenarios
