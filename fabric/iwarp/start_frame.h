#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "fabric/packet.h"

namespace hcasim::fabric::iwarp {

// An MPA request or reply: revision 2, with CRCs, without markers, and peer to peer with a Read as
// the ready-to-receive message.
struct StartFrame {
  enum class Kind : std::uint8_t { request, acceptance, rejection };
  bool operator==(const StartFrame&) const = default;

  Kind kind = Kind::request;
  std::uint32_t ird = 0;
  std::uint32_t ord = 0;
  std::vector<std::uint8_t> private_data;
};

// A packet that has yet to be addressed. IRD and ORD are cut down to what their fields hold.
Packet encode(const StartFrame& frame, sim::BufferPool& buffers);
// Nothing for a frame that is malformed, or is of any other sort.
std::optional<StartFrame> decode_start_frame(const Packet& packet);

}  // namespace hcasim::fabric::iwarp
