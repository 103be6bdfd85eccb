#pragma once

#include "driver_shim/verbs/attributes.h"
#include "models/mthca/card.h"

// What the card says of itself and of its port.
namespace hcasim::mthca::driver {

inline constexpr std::uint32_t gid_table_entries = 32;

verbs::DeviceAttributes describe_card(const Card& card);
verbs::PortAttributes describe_port(Card& card);
verbs::PortCounters describe_counters(const hca::Counters& counters);

}  // namespace hcasim::mthca::driver
