#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "driver_shim/subnet/mad.h"
#include "fabric/ib/headers.h"
#include "fabric/port.h"
#include "sim/queue.h"

namespace hcasim::subnet {

// QP0 or QP1
enum class Interface : std::uint8_t { subnet_management, general_services };

// The other end of a datagram, and which of the endpoint's QPs it uses.
struct Peer {
  Interface interface;
  Lid lid;
  std::uint32_t qpn = 0;
  std::uint8_t service_level = 0;
  std::optional<fabric::ib::GlobalRoute> grh;  // of what is sent to it
};

// QP0 and QP1, straight on a port of the fabric, with no card or host behind them. It discards
// every other packet, as well as any that is not a whole MAD with the right keys and lane.
class Endpoint final : private sim::Stage {
 public:
  using Receive = std::function<void(const Peer& from, const Mad& mad)>;

  // With this many packets waiting for the link, it discards what arrives.
  static constexpr std::size_t max_backlog = 1024;

  Endpoint(sim::Simulation& simulation, fabric::Port& port, Receive receive);

  Lid lid() const { return port_.lid(); }
  void send(const Peer& to, const Mad& mad);

 private:
  void tick(Time now) override;
  Time next_wake() const override;
  Time send_at() const;
  void take(const fabric::Packet& packet);

  sim::BufferPool& buffers_;
  fabric::Port& port_;
  Receive receive_;
  sim::Queue<fabric::Packet> outbox_;
};

}  // namespace hcasim::subnet
