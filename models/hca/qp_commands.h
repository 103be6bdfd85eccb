#pragma once

#include "models/hca/core.h"

// What a driver's commands do to a QP.
namespace hcasim::hca {

CommandStatus modify_qp(Core& core, Qpn qpn, QpState to, const QpContext& context);
void reset_all_qps(Core& core);
QpProgress progress_of(const QueuePair& qp);

}  // namespace hcasim::hca
