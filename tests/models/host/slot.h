#pragma once

#include <chrono>

#include "models/host/config.h"
#include "sim/bytes.h"

namespace hcasim::host {

// Round numbers: gen2 x8 with no link-layer share moves a byte in 250 ps.
inline constexpr Time byte_time{250};
inline constexpr PcieConfig test_slot{.generation = 2,
                                      .lanes = 8,
                                      .link_layer_percent = 0,
                                      .max_payload_bytes = 256,
                                      .max_read_request_bytes = 512,
                                      .completion_bytes = 128,
                                      .outstanding_reads = 32,
                                      .write_buffer_bytes = 8 * KiB,
                                      .latency = std::chrono::nanoseconds{200},
                                      .memory_latency = std::chrono::nanoseconds{100}};

}  // namespace hcasim::host
