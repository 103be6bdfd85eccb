#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "driver_shim/checker/mthca/queue.h"

namespace hcasim::mthca::inspection {

// Judges the order of one call's steps, which are known by their places in the trace.
class StoreOrder {
 public:
  using Place = std::optional<std::size_t>;

  StoreOrder(const Queue& queue, const verbs::Trace& trace) : queue_{queue}, trace_{trace} {}

  const verbs::Step& at(std::size_t place) const { return trace_.steps[place]; }
  // What a store left in a big-endian word, if it wrote all of it.
  std::optional<std::uint32_t> word_stored(std::size_t place, host::VirtualAddress address) const;

  std::vector<std::size_t> stores(host::VirtualAddress address, std::uint64_t length) const;
  Place last_store(host::VirtualAddress address, std::uint64_t length) const;
  std::vector<std::size_t> doorbells() const;

  // The data must come first, and a barrier between the two. Either may be absent.
  void require(Place data, Place publication, std::optional<std::uint32_t> slot,
               std::string_view data_name, std::string_view publication_name) const;
  // The rest of a CQE must not be loaded until a barrier has followed the load of its owner bit.
  void require_read_barriers(host::VirtualAddress ring, std::uint32_t entries) const;

 private:
  const Queue& queue_;
  const verbs::Trace& trace_;
};

}  // namespace hcasim::mthca::inspection
