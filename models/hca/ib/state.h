#pragma once

#include <cstdint>
#include <optional>

#include "fabric/ib/headers.h"
#include "models/hca/data_mover.h"
#include "sim/queue.h"

// What the InfiniBand transport remembers for each QP.
namespace hcasim::hca::ib {

namespace wire = fabric::ib;

// A packet sequence number that never wraps. The wire carries its low 24 bits.
using Psn = std::int64_t;

constexpr std::uint32_t on_wire(Psn psn) {
  return static_cast<std::uint32_t>(psn) & wire::psn_mask;
}
// The PSN nearest to `reference` that has these 24 bits.
constexpr Psn unwrap(std::uint32_t psn, Psn reference) {
  return reference + wire::psn_difference(psn, on_wire(reference));
}

// An empty message still takes a packet.
constexpr std::uint32_t packets_for(std::uint32_t length, std::uint32_t mtu) {
  return length == 0 ? 1 : (length - 1) / mtu + 1;
}

struct RequesterState {
  Psn next = 0;          // for the next request that starts
  Psn cursor = 0;        // of the next packet to build; a retry moves it back
  Psn acknowledged = 0;  // the first that is not
  Psn transmitted = 0;   // the first that has never left
  Psn awaited = 0;       // the ACK timer runs until everything before this is acknowledged

  // The payload of the packet being built.
  Transfer payload;
  Psn payload_psn = 0;

  std::uint32_t attempt = 0;  // packets built for an earlier one are not sent
  std::optional<Psn> retried_from;
  std::uint8_t retries = 0;  // both since the last progress
  std::uint8_t rnr_retries = 0;
  bool waits_for_receiver = false;
  Time attempt_began{-1};
  Time refused_attempt_began{-1};  // of the last one, if it got an RNR NAK
};

// Something that the responder owes. They leave in order.
struct Reply {
  wire::Operation operation = wire::Operation::ack;
  Psn psn = 0;
  std::uint8_t syndrome = wire::ack_syndrome();
  std::uint32_t msn = 0;
  Time ready{};
  bool repeated = false;
  sim::WorkId work = sim::WorkId::none;

  std::uint64_t original = 0;  // of an atomic

  // A read.
  Sge source;
  Pd pd{};
  std::uint32_t packets_built = 0;
  Transfer payload;
};

struct AtomicResult {
  Psn psn = 0;
  std::uint64_t original = 0;
};

struct ResponderState {
  Psn expected = 0;
  std::uint32_t msn = 0;
  bool nak_sent = false;  // then nothing more is said until the expected packet comes
  bool heard_from_peer = false;
  Psn answered = 0;  // the first for which no response to a read or atomic has been built

  // The send or write that is arriving.
  std::optional<wire::Operation> message;
  std::uint32_t offset = 0;
  Sge write_target;

  sim::Queue<Reply> replies;
  sim::Queue<AtomicResult> atomics;  // kept to answer duplicates
};

}  // namespace hcasim::hca::ib
