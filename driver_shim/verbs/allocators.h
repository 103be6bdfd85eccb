#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

namespace hcasim::verbs {

// Hands out the numbers from `first` up to `end`. Its size follows what has been freed, not the
// range.
class NumberAllocator {
 public:
  enum class Reuse { at_once, when_all_have_been_used };

  NumberAllocator(std::uint32_t first, std::uint32_t end, Reuse reuse = Reuse::at_once)
      : next_fresh_{first}, end_{end}, reuse_{reuse} {}

  std::optional<std::uint32_t> allocate();
  void free(std::uint32_t number) { freed_.insert(number); }

 private:
  std::uint32_t next_fresh_;
  std::uint32_t end_;
  Reuse reuse_;
  std::set<std::uint32_t> freed_;
};

// Hands out aligned runs of 2^order units from a table of 2^max_order.
class BuddyAllocator {
 public:
  explicit BuddyAllocator(std::uint8_t max_order);

  std::optional<std::uint32_t> allocate(std::uint8_t order);
  void free(std::uint32_t first, std::uint8_t order);

 private:
  std::vector<std::set<std::uint32_t>> free_runs_;  // by order
};

}  // namespace hcasim::verbs
