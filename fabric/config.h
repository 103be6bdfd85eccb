#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "sim/names.h"
#include "sim/time.h"

namespace hcasim::fabric {

// A port's address. The node at index n has LID n + 1. On Ethernet, its MAC and IP addresses end
// in that number.
enum class Lid : std::uint16_t {};
constexpr Lid lid_of_node(std::size_t index) { return static_cast<Lid>(index + 1); }

inline constexpr Lid first_multicast_lid{0xc000};
inline constexpr Lid permissive_lid{0xffff};
constexpr bool is_multicast(Lid lid) { return lid >= first_multicast_lid && lid != permissive_lid; }

// InfiniBand links are four lanes wide. Slowest first within each family.
enum class LinkKind { sdr, ddr, qdr, fdr10, fdr, ethernet_10g };
sim::Names<LinkKind> names(LinkKind);

constexpr bool is_ethernet(LinkKind kind) { return kind == LinkKind::ethernet_10g; }

// What is left for packets after line coding.
Rate data_rate(LinkKind kind);

enum class Topology { direct, single_switch, fat_tree };
sim::Names<Topology> names(Topology);

struct Config {
  LinkKind link = LinkKind::fdr;
  Topology topology = Topology::single_switch;
  std::uint32_t mtu = 2048;
  Time cable_delay{};
  Time switch_latency{};
  std::uint32_t port_buffer_bytes = 0;
  // A subnet manager gives each port its LID and activates it. Otherwise ports start ready.
  bool managed = false;
};

enum class PacketKind { ack, nak, send, send_with_inv, write, read_request, read_response, atomic };
sim::Names<PacketKind> names(PacketKind);

// An absent field matches every packet.
struct PacketFilter {
  std::optional<Lid> from;
  std::optional<Lid> to;
  std::optional<PacketKind> kind;
};

enum class Mishap { drop, corrupt, duplicate, delay };
sim::Names<Mishap> names(Mishap);

// Strikes the nth matching packet, counting from 1.
struct NthPacketFault {
  Mishap mishap = Mishap::drop;
  PacketFilter filter;
  std::uint64_t nth = 1;
  Time delay{};
};

// Strikes each matching packet with a probability.
struct RandomFault {
  Mishap mishap = Mishap::drop;
  PacketFilter filter;
  double rate = 0;
  Time delay{};
};

// Every packet to or from the node is lost for a while. With no node, every packet is.
struct LinkDownFault {
  std::optional<Lid> node;
  Time at{};
  Time duration = never;
};

using Fault = std::variant<NthPacketFault, RandomFault, LinkDownFault>;

}  // namespace hcasim::fabric
