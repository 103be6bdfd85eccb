#include "scenarios/engine/load/traffic_needs.h"

#include <algorithm>
#include <bit>

#include "scenarios/engine/traffic/payload.h"

namespace hcasim::scenarios {
namespace {

// Enough on every card. A WQE has one SGE, and inline data comes on top.
constexpr std::uint64_t ample_wqe_bytes = 128;
constexpr std::uint64_t ample_cqe_bytes = 64;
constexpr std::uint32_t datagram_header_bytes = 40;

std::uint64_t allotted_pages(std::uint64_t bytes) {
  return std::bit_ceil(divide_up(bytes, std::uint64_t{host::page_size}));
}

std::uint64_t qp_pages(std::uint64_t sends, std::uint64_t inline_bytes, std::uint64_t receives) {
  return allotted_pages(std::bit_ceil(sends) * std::bit_ceil(ample_wqe_bytes + inline_bytes) +
                        std::bit_ceil(receives) * ample_wqe_bytes + host::page_size);
}

std::uint64_t cq_pages(std::uint64_t entries) {
  return allotted_pages(std::bit_ceil(entries + 1) * ample_cqe_bytes + host::page_size);
}

void add_requesters(const TrafficSettings& settings, std::uint64_t flows, TrafficNeeds& needs) {
  const std::uint64_t threads = settings.threads;
  const std::uint64_t window =
      std::min<std::uint64_t>(settings.window, divide_up(flows, threads) * settings.depth);
  const bool has_sinks = settings.operation == TrafficOperation::read ||
                         settings.operation == TrafficOperation::atomic;
  const std::uint64_t buffers = has_sinks ? window : traffic::source_count(settings);
  needs.keys += threads;
  needs.buffer_pages += threads * allotted_pages(buffers * traffic::stride_for(settings.size));
  needs.queue_pages += threads * cq_pages(window);
  needs.queue_pages += flows * qp_pages(std::min<std::uint64_t>(settings.depth, window),
                                        settings.inline_data ? settings.size : 0, 1);
}

void add_receivers(const TrafficSettings& settings, std::uint64_t flows, TrafficNeeds& needs) {
  const std::uint64_t threads = std::min<std::uint64_t>(settings.threads, flows);
  const std::uint64_t receives = divide_up(flows, threads) * settings.rx_depth;
  const std::uint32_t header =
      settings.transport == TrafficTransport::ud ? datagram_header_bytes : 0;
  needs.keys += threads;
  needs.receive_cq_entries = receives;
  needs.buffer_pages +=
      threads * allotted_pages(receives * traffic::stride_for(header + settings.size));
  needs.queue_pages += threads * cq_pages(receives) + flows * qp_pages(1, 0, settings.rx_depth);
}

void add_regions(const TrafficSettings& settings, std::uint64_t flows, TrafficNeeds& needs) {
  needs.keys += settings.regions;
  needs.region_pages = settings.regions * allotted_pages(settings.region_size);
  needs.queue_pages += flows * qp_pages(1, 0, 1);
}

}  // namespace

TrafficNeeds traffic_needs(const TrafficSettings& settings, TrafficPeers peers) {
  TrafficNeeds needs;
  if (peers.responders > 0) add_requesters(settings, peers.responders * settings.qps, needs);
  if (peers.requesters == 0) return needs;
  if (settings.operation == TrafficOperation::send) {
    add_receivers(settings, peers.requesters * settings.qps, needs);
  } else {
    add_regions(settings, peers.requesters * settings.qps, needs);
  }
  return needs;
}

}  // namespace hcasim::scenarios
