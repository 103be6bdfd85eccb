#pragma once

#include <cstdint>
#include <optional>

#include "models/host/address_space.h"
#include "scenarios/engine/scenario_traffic.h"

// What messages hold. Each is cut from one endless pattern, in which no two words are equal.
namespace hcasim::scenarios::traffic {

// A message's place in that pattern.
struct Content {
  std::uint64_t position = 0;
  std::uint32_t length = 0;
};

// Messages lie whole cache lines apart.
std::uint64_t stride_for(std::uint32_t size);

// A requester writes or sends one of a few messages, which it prepares beforehand.
std::uint32_t source_count(const TrafficSettings& settings);
Content source_content(const TrafficSettings& settings, NodeIndex requester, std::uint64_t source);
// What a responder holds for reads, `offset` bytes into its memory.
Content stored_content(const TrafficSettings& settings, NodeIndex responder, std::uint64_t offset);

void store(host::SimulatedAddressSpace& memory, host::VirtualAddress address, Content content);
std::optional<std::uint64_t> first_wrong_byte(const host::SimulatedAddressSpace& memory,
                                              host::VirtualAddress address, Content content);

}  // namespace hcasim::scenarios::traffic
