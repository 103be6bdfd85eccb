#pragma once

#include "driver_shim/checker/court.h"

namespace hcasim::checker {

// Judges a post's result and its WQEs, and enters the accepted requests in the shadow.
void judge_post(const Court& court, const verbs::Post& post, std::span<const Wqe> added,
                const verbs::ProgramMemory& memory);

}  // namespace hcasim::checker
