#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "scenarios/engine/scenario_indices.h"
#include "sim/bytes.h"
#include "sim/names.h"

// The settings of the traffic workload. docs/traffic.md says what each one means.
namespace hcasim::scenarios {

enum class TrafficPattern { all_to_all, permutation, incast };
sim::Names<TrafficPattern> names(TrafficPattern);

enum class TrafficOperation { write, read, send, atomic };
sim::Names<TrafficOperation> names(TrafficOperation);

enum class TrafficTransport { rc, uc, ud };
sim::Names<TrafficTransport> names(TrafficTransport);

enum class QpChoice { in_turn, random };
sim::Names<QpChoice> names(QpChoice);

// Every requester has a peer, and at least one QP for each of its threads.
struct TrafficSettings {
  // The requests that a thread gives one QP in a row: at most `depth`, `window` and `rx_depth`.
  std::uint32_t burst() const { return std::max(post_list, signal_every); }

  TrafficPattern pattern = TrafficPattern::all_to_all;
  std::vector<NodeIndex> from;
  std::vector<NodeIndex> to;  // for a permutation, as many as `from`
  TrafficOperation operation = TrafficOperation::write;
  TrafficTransport transport = TrafficTransport::rc;
  std::uint32_t size = 4 * KiB;
  bool inline_data = false;
  std::uint32_t qps = 1;  // for each pair of nodes
  QpChoice qp_choice = QpChoice::in_turn;
  std::uint32_t depth = 16;     // requests in flight on a QP
  std::uint32_t window = 4096;  // and on all the QPs of a thread
  std::uint32_t rx_depth = 32;
  std::uint32_t threads = 1;
  std::uint32_t post_list = 1;
  std::uint32_t signal_every = 1;
  std::uint32_t regions = 1;            // on each responder
  std::uint64_t region_size = 4 * KiB;  // at least `size`
  std::uint64_t messages = 1000;        // from each requester, after the warm-up
  std::uint64_t warmup = 0;
};

}  // namespace hcasim::scenarios
