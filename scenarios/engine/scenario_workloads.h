#pragma once

#include <cstdint>
#include <vector>

#include "scenarios/engine/scenario_indices.h"
#include "sim/bytes.h"
#include "sim/names.h"
#include "sim/time.h"

// The settings of the built-in workloads. docs/scenarios.md says what each one means.
namespace hcasim::scenarios {

enum class IoOperation { read, write, mixed };
sim::Names<IoOperation> names(IoOperation);

// Who ends a key's life after an I/O, and whether the I/O's completion waits for that.
enum class Invalidation { remote, local_deferred, local_posted, local_awaited };
sim::Names<Invalidation> names(Invalidation);

enum class Registration { fast_reg, window, fmr };
sim::Names<Registration> names(Registration);

// How an iWARP target ends the key under which it has fetched a write's data.
enum class SinkInvalidation { read_with_inv, local_inv };
sim::Names<SinkInvalidation> names(SinkInvalidation);

enum class CompletionMode { poll, interrupt };
sim::Names<CompletionMode> names(CompletionMode);

// The lkey through which the initiator's card reads a write's immediate data.
enum class ImmediateLkey { automatic, registered, dma };
sim::Names<ImmediateLkey> names(ImmediateLkey);

struct IserInitiator {
  NodeIndex node{};
  Registration registration = Registration::fast_reg;  // one that its card supports
};

// Each initiator runs the whole load. The target's card may lack the memory extensions.
struct IserSettings {
  std::vector<IserInitiator> initiators;  // at least one, on different nodes
  NodeIndex target{};                     // another node
  IoOperation operation = IoOperation::read;
  std::uint32_t io_size = 4 * KiB;  // a multiple of 512, and at most 511 pages
  std::uint32_t queue_depth = 1;    // 1 to 512
  std::uint64_t ios = 1000;         // measured, after the warm-up
  std::uint64_t warmup = 0;
  Invalidation invalidation = Invalidation::remote;
  CompletionMode completion = CompletionMode::poll;
  Time target_service_time{};
  double read_fraction = 0.5;
  std::uint32_t immediate_data = 8 * KiB;  // a multiple of 512, up to 64 KiB; 0 turns it off
  bool always_register = true;
  std::uint32_t signal_every = 1;  // 1 to 512
  ImmediateLkey immediate_lkey = ImmediateLkey::automatic;
  std::uint32_t fmr_batch = 32;  // the fewest FMRs that are unmapped together
  SinkInvalidation sink_invalidation = SinkInvalidation::read_with_inv;
};

enum class PerftestKind {
  write_lat,
  send_lat,
  read_lat,
  atomic_lat,
  write_bw,
  send_bw,
  read_bw,
  atomic_bw
};
sim::Names<PerftestKind> names(PerftestKind);

constexpr bool measures_bandwidth(PerftestKind test) {
  return test == PerftestKind::write_bw || test == PerftestKind::send_bw ||
         test == PerftestKind::read_bw || test == PerftestKind::atomic_bw;
}

constexpr bool uses_atomics(PerftestKind test) {
  return test == PerftestKind::atomic_lat || test == PerftestKind::atomic_bw;
}

// The defaults depend on the test, and the loader has applied them.
struct PerftestSettings {
  PerftestKind test = PerftestKind::write_lat;
  NodeIndex client{};
  NodeIndex server{};  // another node
  std::uint32_t size = 2;
  std::uint64_t iterations = 1000;
  std::uint32_t tx_depth = 1;
  std::uint32_t rx_depth = 512;
  std::uint32_t inline_size = 0;    // sends and writes up to this size go inline
  std::uint32_t cq_moderation = 1;  // one request in this many is signalled; at most tx_depth
  std::uint32_t post_list = 1;      // requests for each doorbell; at most tx_depth
  bool blueflame = true;
};

}  // namespace hcasim::scenarios
