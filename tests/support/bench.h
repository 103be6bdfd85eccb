#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "driver_shim/adapter.h"
#include "fabric/ib/headers.h"
#include "fabric/network.h"
#include "models/hca/engine.h"
#include "models/presets/preset.h"
#include "sim/simulation.h"
#include "tests/support/cards.h"

namespace hcasim::test {

using ByteVector = std::vector<std::uint8_t>;

inline constexpr hca::Access all_rights =
    hca::Access::local_write | hca::remote_rights | hca::Access::mw_bind;

// The default fabric, on the card's fastest link.
fabric::Config fabric_for(const Card& card);

struct BenchOptions {
  const Card* card = &presets::connectx3();
  presets::NodeConfig node = card->config();
  fabric::Config fabric = fabric_for(*card);
  sim::Scheduler::Mode mode = sim::Scheduler::Mode::skip_idle_cycles;
  std::uint64_t seed = 1;
  bool boot = true;
};

// A host with a card. Once it has booted, it has a device and one context.
struct Node {
  Node(sim::Simulation& simulation, const presets::NodeConfig& config, fabric::Port& port,
       hca::Lid address, presets::Family family = presets::Family::mlx4);

  verbs::Driver& driver() const { return device->driver(); }

  // These three are for a thread.
  void boot();
  // The next asynchronous event of the context, if one comes within a millisecond.
  std::optional<verbs::AsyncEvent> event() const;
  // Registered memory in which nearby bytes differ, and so do regions of different seeds.
  verbs::Region patterned(std::uint64_t length, hca::Access access = all_rights,
                          std::uint8_t seed = 1) const;

  ByteVector read(host::VirtualAddress address, std::uint64_t length);
  ByteVector read(const verbs::Region& region) { return read(region.address, region.length); }

  hca::Lid lid;
  host::Host host;
  verbs::Adapter card;
  std::unique_ptr<verbs::Device> device;
  verbs::Context* context = nullptr;
};

// A QP with a CQ of its own. Calls throw if a post fails or a completion takes a simulated second.
struct End {
  void post(const verbs::SendRequest& request) const;
  void post_receive(const verbs::Sge& sge, std::uint64_t id = 0) const;
  verbs::Completion next() const;
  // post(), then next().
  verbs::Completion complete(const verbs::SendRequest& request) const;
  hca::QpState state() const;

  verbs::Cq& cq;
  verbs::Qp& qp;
};

struct Ends {
  End a;
  End b;
};

struct SeenPacket {
  Time time;
  fabric::ib::Headers headers;
  ByteVector payload;
};

// Two nodes and their fabric. Whatever blocks must be called inside run().
class Bench {
 public:
  using Body = std::function<void()>;

  explicit Bench(const BenchOptions& options = {});
  explicit Bench(const Card& both) : Bench{BenchOptions{.card = &both}} {}

  // Runs each body in a thread until all have returned. What one throws, as a failed REQUIRE does,
  // comes out here. Throws std::runtime_error if they can never return.
  void run(const std::vector<Body>& bodies);
  void run(const Body& body) { run(std::vector{body}); }

  // A QP in INIT (UD: in RTS), whose CQ has room for both of its queues.
  static End make_end(Node& node, verbs::QpConfig config = {});
  // One on each node, connected.
  Ends connect(const verbs::QpConfig& config = {}, const verbs::ConnectionSettings& settings = {});
  // Connects two QPs in INIT, on whichever nodes, with no more reads at once than the card
  // allows. On iWARP that takes a handshake.
  void join(verbs::Qp& active, verbs::Qp& passive, verbs::ConnectionSettings settings = {});

  // Fills `packets` from now on, with those of InfiniBand.
  void record_packets();

  const Card& card;
  sim::Simulation simulation;
  fabric::Network network;
  Node a;
  Node b;
  std::vector<SeenPacket> packets;
};

}  // namespace hcasim::test
