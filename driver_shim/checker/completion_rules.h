#pragma once

#include "driver_shim/checker/court.h"

namespace hcasim::checker {

// A work completion must say what its CQE says. `before` is what the caller's buffer held, if
// known.
void compare_completion(const Court& court, const Cqe& cqe, const verbs::WorkCompletion& given,
                        const verbs::WorkCompletion* before, verbs::WcFields visible);

Fields describe(const Court& court, const Cqe& cqe);

}  // namespace hcasim::checker
