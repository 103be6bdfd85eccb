#pragma once

#include <cstdint>

#include "driver_shim/verbs/attributes.h"
#include "models/presets/preset.h"

// What a card's driver will have room for, known before it boots.
namespace hcasim::scenarios {

// Only the attributes that size a queue: transport, max_qp_wr, max_sge, max_sge_rd and max_cqe.
verbs::DeviceAttributes queue_limits(const presets::Preset& card);

// The pages that regions and queues may have together, each rounded up to a power of two.
std::uint64_t max_mapped_pages(const presets::Preset& card);

// A card's translation table, given out to regions as its driver would.
class TranslationBudget {
 public:
  explicit TranslationBudget(const presets::Preset& card);

  // False if the driver is sure to fail.
  [[nodiscard]] bool take(std::uint64_t pages);
  std::uint64_t taken() const { return taken_; }
  std::uint64_t size() const { return size_; }

 private:
  std::uint64_t size_;
  bool has_two_levels_;
  std::uint64_t taken_ = 0;
};

// The keys that the connection manager leaves to a workload.
std::uint32_t max_workload_keys(const presets::Preset& card);

}  // namespace hcasim::scenarios
