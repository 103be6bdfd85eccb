#pragma once

#include <cstdint>
#include <optional>

#include "fabric/config.h"
#include "fabric/ib/opcodes.h"
#include "fabric/ib/reliability.h"
#include "fabric/packet.h"
#include "sim/buffer.h"

namespace hcasim::fabric::ib {

// The virtual lane of subnet management packets, which go to QP0.
inline constexpr std::uint8_t management_lane = 15;

struct Gid {
  bool operator==(const Gid&) const = default;

  std::uint64_t prefix = 0;
  std::uint64_t guid = 0;
};

struct GlobalRoute {
  bool operator==(const GlobalRoute&) const = default;

  Gid source;
  Gid destination;
  std::uint32_t flow_label = 0;
  std::uint8_t traffic_class = 0;
  std::uint8_t hop_limit = 0;
};

// Every field of every header. Those that a packet's opcode does not call for are left out by
// encode(), and left at their defaults by decode().
struct Headers {
  bool operator==(const Headers&) const = default;

  // LRH and GRH
  Lid destination{};
  Lid source{};
  std::uint8_t service_level = 0;
  std::uint8_t virtual_lane = 0;
  std::optional<GlobalRoute> grh;

  // BTH
  Transport transport = Transport::rc;
  Operation operation = Operation::send;
  Position position = Position::only;
  bool solicited = false;
  bool migrated = true;  // the state of a QP with no alternate path armed
  bool ack_request = false;
  std::uint16_t pkey = 0xffff;
  std::uint32_t dest_qp = 0;
  std::uint32_t psn = 0;

  // DETH and XRCETH
  std::uint32_t qkey = 0;
  std::uint32_t source_qp = 0;
  std::uint32_t xrc_srq = 0;

  // RETH and AtomicETH
  std::uint64_t address = 0;
  std::uint32_t rkey = 0;
  std::uint32_t dma_length = 0;
  std::uint64_t swap_or_add = 0;
  std::uint64_t compare = 0;

  // AETH and AtomicAckETH
  std::uint8_t syndrome = 0;
  std::uint32_t msn = 0;
  std::uint64_t original = 0;

  // ImmDt or IETH, which only the packet that ends a message carries
  std::optional<std::uint32_t> immediate;
  std::optional<std::uint32_t> invalidate_key;
};

// Works out the opcode, which must exist, the pad count and the lengths. Numbers are cut to the
// width of their fields.
Packet encode(const Headers& headers, sim::BufferRef payload = {}, std::uint32_t size = 0);

// Nothing if a version, the opcode or a length is wrong. It does not look at `corrupt`.
std::optional<Headers> decode(const Packet& packet);

}  // namespace hcasim::fabric::ib
