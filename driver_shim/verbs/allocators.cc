#include "driver_shim/verbs/allocators.h"

namespace hcasim::verbs {
namespace {

std::uint32_t take_lowest(std::set<std::uint32_t>& numbers) {
  return numbers.extract(numbers.begin()).value();
}

}  // namespace

std::optional<std::uint32_t> NumberAllocator::allocate() {
  const bool has_fresh = next_fresh_ < end_;
  if (!freed_.empty() && (reuse_ == Reuse::at_once || !has_fresh)) return take_lowest(freed_);
  if (!has_fresh) return std::nullopt;
  return next_fresh_++;
}

BuddyAllocator::BuddyAllocator(std::uint8_t max_order) : free_runs_(max_order + 1) {
  free_runs_.back().insert(0);
}

std::optional<std::uint32_t> BuddyAllocator::allocate(std::uint8_t order) {
  std::size_t found = order;
  while (found < free_runs_.size() && free_runs_[found].empty()) ++found;
  if (found >= free_runs_.size()) return std::nullopt;
  const std::uint32_t first = take_lowest(free_runs_[found]);
  while (found > order) {
    --found;
    free_runs_[found].insert(first + (1U << found));
  }
  return first;
}

void BuddyAllocator::free(std::uint32_t first, std::uint8_t order) {
  while (free_runs_[order].erase(first ^ (1U << order)) != 0) {
    first &= ~(1U << order);
    ++order;
  }
  free_runs_[order].insert(first);
}

}  // namespace hcasim::verbs
