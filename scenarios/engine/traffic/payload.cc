#include "scenarios/engine/traffic/payload.h"

#include <algorithm>
#include <array>

#include "scenarios/engine/pattern.h"

namespace hcasim::scenarios::traffic {
namespace {

constexpr std::uint64_t cache_line_bytes = 64;
// Prime, so that no ring of buffers comes round in step with them.
constexpr std::uint64_t most_sources = 7;
constexpr std::uint64_t source_bytes = 64 * KiB;

using Chunk = std::array<std::uint8_t, 4 * KiB>;

std::uint64_t first_position_of(NodeIndex node) { return std::uint64_t{raw(node)} << 40; }

}  // namespace

std::uint64_t stride_for(std::uint32_t size) {
  return round_up<std::uint64_t>(std::max(size, 1U), cache_line_bytes);
}

std::uint32_t source_count(const TrafficSettings& settings) {
  return static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(source_bytes / stride_for(settings.size), 1, most_sources));
}

// Writes of several requesters may meet in one place, so they must agree on what belongs there.
Content source_content(const TrafficSettings& settings, NodeIndex requester, std::uint64_t source) {
  const bool shared = settings.operation == TrafficOperation::write;
  return {(shared ? 0 : first_position_of(requester)) + source * stride_for(settings.size),
          settings.size};
}

Content stored_content(const TrafficSettings& settings, NodeIndex responder, std::uint64_t offset) {
  return {first_position_of(responder) + offset, settings.size};
}

void store(host::SimulatedAddressSpace& memory, host::VirtualAddress address, Content content) {
  Chunk chunk;
  for (std::uint64_t done = 0; done < content.length; done += chunk.size()) {
    const Bytes part = Bytes{chunk}.first(std::min(content.length - done, chunk.size()));
    fill_pattern(part, content.position + done);
    memory.write(address + done, part);
  }
}

std::optional<std::uint64_t> first_wrong_byte(const host::SimulatedAddressSpace& memory,
                                              host::VirtualAddress address, Content content) {
  Chunk chunk;
  for (std::uint64_t done = 0; done < content.length; done += chunk.size()) {
    const Bytes part = Bytes{chunk}.first(std::min(content.length - done, chunk.size()));
    memory.read(address + done, part);
    if (const auto wrong = find_mismatch(part, content.position + done)) return done + *wrong;
  }
  return std::nullopt;
}

}  // namespace hcasim::scenarios::traffic
