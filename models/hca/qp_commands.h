#pragma once

#include "models/hca/core.h"

// What a driver's commands do to a QP.
namespace hcasim::hca {

CommandStatus modify_qp(Core& core, Qpn qpn, QpState to, const QpContext& context);
void reset_all_qps(Core& core);
void flush_again(Core& core, Qpn qpn, WorkQueue queue);
QpProgress progress_of(const Core& core, const QueuePair& qp);

}  // namespace hcasim::hca
