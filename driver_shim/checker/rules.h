#pragma once

#include <cstdint>

#include "sim/names.h"

namespace hcasim::checker {

// The contracts between a provider and its card. Their names are stable, since scenarios use them.
enum class Rule : std::uint8_t {
  tavor_recv_unlinked,
};
sim::Names<Rule> names(Rule);

}  // namespace hcasim::checker
