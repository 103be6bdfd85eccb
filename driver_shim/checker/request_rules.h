#pragma once

#include "driver_shim/checker/court.h"

// A WQE must say what its work request said.
namespace hcasim::checker {

// Whether the verbs have the operation on that service.
bool offers(hca::Service service, hca::Opcode opcode);

void compare_send(const Court& court, const verbs::QpInfo& qp, const verbs::ProgramMemory& memory,
                  const verbs::SendRequest& request, const Wqe& wqe, bool knows_destination);
void compare_receive(const Court& court, QueueId queue, hca::KeyUser user,
                     const verbs::ReceiveRequest& request, const Wqe& wqe);

}  // namespace hcasim::checker
