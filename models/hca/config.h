#pragma once

#include <cstdint>

#include "models/hca/iwarp/config.h"
#include "sim/bytes.h"
#include "sim/names.h"
#include "sim/time.h"

// A card's parameters. models/presets/parameters.cc says what each one means.
namespace hcasim::hca {

// What a strongly ordered request waits for in the requests before it.
enum class StrongOrdering { acknowledged, transmitted };
sim::Names<StrongOrdering> names(StrongOrdering);

// What a responder answers to a send-with-invalidate whose key it refuses.
enum class RefusedInvalidate { silence, nak, ack };
sim::Names<RefusedInvalidate> names(RefusedInvalidate);

struct StageTiming {
  Cycles latency{};   // from taking an item until the next stage may
  Cycles interval{};  // from taking an item until taking another
  std::uint32_t fifo_depth = 0;
};

// The latency of a stage that also copies `bytes`, in whole cycles.
constexpr Cycles latency_with_copy(const StageTiming& stage, std::uint32_t bytes, Cycles per_kib) {
  return Cycles{raw(stage.latency) + divide_up(raw(per_kib) * bytes, KiB)};
}

struct Config {
  std::uint32_t clock_mhz = 0;

  StageTiming doorbell;
  StageTiming wqe_fetch;
  StageTiming requester;
  StageTiming transmit;
  StageTiming receive;
  StageTiming reply;
  StageTiming retire;
  StageTiming completion;

  Cycles packet_copy{};  // both for each KiB
  Cycles inline_copy{};
  Cycles transmit_gap{};
  Cycles send_gap{};
  Cycles read_gap{};
  Cycles atomic_hold{};

  std::uint32_t wqe_fetch_slots = 0;
  std::uint32_t wqe_fetch_bytes = 0;
  std::uint32_t wqe_prefetch = 0;
  std::uint32_t receive_prefetch = 0;
  Cycles receive_scatter{};

  std::uint32_t key_fifo_depth = 0;
  Cycles bind{};
  Cycles fast_register{};
  Cycles fast_register_page{};
  Cycles invalidate{};
  Cycles command{};
  Cycles command_add_key{};
  Cycles command_remove_key{};
  Cycles table_memory{};  // see Traits::table_memory

  std::uint32_t qp_cache_entries = 0;
  std::uint32_t qp_cache_fills = 1;
  std::uint32_t responder_cache_entries = 0;  // 0 if a responder needs the whole context
  std::uint32_t mpt_cache_entries = 0;
  std::uint32_t mtt_cache_entries = 0;
  Cycles cache_fill{};

  bool memory_extensions = false;
  StrongOrdering strong_ordering = StrongOrdering::acknowledged;
  RefusedInvalidate refused_invalidate = RefusedInvalidate::silence;

  iwarp::Config tcp;
};

}  // namespace hcasim::hca
