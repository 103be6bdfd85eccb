#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "models/hca/key_rules.h"
#include "tests/support/bench.h"

namespace hcasim::test {

// Timers so short that a test soon sees a retry.
inline constexpr verbs::ConnectionSettings impatient{.timeout = 4, .min_rnr_timer = 1};

// Node b owns memory and keys, and node a is its peer.
struct Scene {
  static constexpr std::uint32_t size = 64 * KiB;

  // Runs `body` in a thread of a new bench.
  static void play(const BenchOptions& options, const std::function<void(Scene&)>& body);
  static void play(const Card& card, const std::function<void(Scene&)>& body) {
    play({.card = &card}, body);
  }

  Scene(Bench& stage, const std::vector<hca::KeyFault>& refused);

  // Takes both QPs through RESET to RTS. They keep their numbers, and so their type 2 windows.
  // On iWARP they are replaced, since under Linux a QP serves only one connection.
  void reconnect(Ends& pair, const verbs::ConnectionSettings& settings = impatient);

  // Whether a request has failed as it should. `expected` is InfiniBand's status. An iWARP card
  // has its own, which depend on the cause, and which its own tests pin down.
  bool fails_with(hca::Status status, hca::Status expected) const;

  // Requests for the owner, over all of `memory`.
  verbs::SendRequest bind(verbs::Window window, hca::Access rights = hca::remote_rights) const;
  verbs::SendRequest fast_register(hca::Key key, hca::Access rights = all_rights) const;
  static verbs::SendRequest invalidate(hca::Key key);

  // Requests for the peer.
  verbs::SendRequest access(hca::Opcode opcode, hca::Key key, std::uint32_t offset = 0,
                            std::uint32_t length = 8) const;
  static verbs::SendRequest send_with_invalidate(hca::Key key);

  // Valid keys for all of `memory`.
  hca::Key region(hca::Access rights, std::optional<hca::Pd> pd = {}) const;
  hca::Key physical_region(std::optional<hca::Pd> pd = {}) const;
  hca::Key fast_region() const;
  hca::Key window(hca::WindowType type, hca::Access rights = hca::remote_rights) const;

  // Each requires success.
  void by_owner(const verbs::SendRequest& request) const;
  void by_peer(const verbs::SendRequest& request) const;

  // Whether the peer can read through the key. A connection that is broken, before or after, is
  // made afresh.
  bool reaches(hca::Key key);
  // The next packet of that kind meets the mishap.
  void strike(fabric::PacketKind kind, fabric::Mishap mishap, Time delay = {}) const;
  // The syndromes of the NAKs so far.
  std::vector<int> naks() const;
  std::optional<hca::EventType> owner_event() const;

  Bench& bench;
  const std::vector<hca::KeyFault>& faults;  // why the owner's card has refused keys
  verbs::Context& context;                   // the owner's
  Ends ends;
  const End& peer = ends.a;
  const End& owner = ends.b;
  verbs::Region memory;  // the owner's
  verbs::Region buffer;  // the peer's
};

}  // namespace hcasim::test
