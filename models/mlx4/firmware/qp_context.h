#pragma once

#include <optional>

#include "models/hca/contexts.h"
#include "models/mlx4/layouts/contexts.h"
#include "models/mlx4/layouts/hcr.h"

namespace hcasim::mlx4 {

// The context after a transition. A driver sends only the attributes that the transition requires
// and those that it flags, and leaves the rest zero.
QpContext merge(QpContext context, CommandOpcode transition, QpMailbox mailbox);

// Nothing if the context asks for what the card lacks.
std::optional<hca::QpContext> decode_qp_context(const QpContext& context);

}  // namespace hcasim::mlx4
