#pragma once

#include <cstdint>

#include "sim/time.h"

// The host's parameters. models/presets/parameters.cc says what each one means.
namespace hcasim::host {

struct PcieConfig {
  std::uint32_t generation = 0;
  std::uint32_t lanes = 0;
  std::uint32_t link_layer_percent = 0;
  std::uint32_t max_payload_bytes = 0;
  std::uint32_t max_read_request_bytes = 0;
  std::uint32_t completion_bytes = 0;
  std::uint32_t outstanding_reads = 0;
  std::uint32_t write_buffer_bytes = 0;
  Time latency{};
  Time memory_latency{};
  std::uint32_t pcix_mhz = 0;  // if not 0, the slot is PCI-X, and has no generation or lanes
};

struct CpuCosts {
  Time post_call{};
  Time post_request{};
  Time post_return{};
  Time post_receive{};
  Time doorbell{};
  Time blueflame_chunk{};
  Time map_page{};
  Time pin_page{};
  Time unpin_page{};
  Time poll{};
  Time interrupt{};
  Time protocol{};
};

}  // namespace hcasim::host
