#include "driver_shim/mthca/provider/slots.h"

#include <algorithm>

#include "driver_shim/mellanox/work_requests.h"

namespace hcasim::mthca::provider {

NextSegment Slots::link(std::uint32_t address) const {
  NextSegment segment;
  memory_.read(buffer_ + address, segment.bytes);
  return segment;
}

void Slots::point(std::uint32_t from, std::uint32_t to) {
  edit_link(from, [to](NextSegment& link) {
    link.set_next_address(to);
    link.set<NextSegment::linked>(true);
  });
}

void Slots::unlink(std::uint32_t address) {
  edit_link(address, [](NextSegment& link) {
    link.set_next_address(0);
    link.set<NextSegment::linked>(false);
  });
}

// Tavor would take an empty segment for one of 2 GiB.
std::uint8_t Slots::write_scatter_list(std::uint32_t address, verbs::SgeList sges,
                                       bool terminated) {
  const auto is_empty = [](const verbs::Sge& sge) { return sge.length == 0; };
  sges.erase(std::remove_if(sges.begin(), sges.end(), is_empty), sges.end());
  mellanox::write_scatter_list(memory_, buffer_ + (address + NextSegment::size),
                               terminated ? stride() - NextSegment::size : 0, sges);
  return static_cast<std::uint8_t>(1 + sges.size());
}

std::optional<Posted::Retired> Posted::retire(const Slots& slots, std::uint32_t address) {
  const std::uint32_t index = slots.index_of(address);
  if (index >= slots.count()) return std::nullopt;
  const std::uint64_t earlier = (index + slots.count() - tail_ % slots.count()) % slots.count();
  if (earlier >= ids_.size()) return std::nullopt;
  const Retired retired{ids_[earlier], static_cast<std::uint32_t>(tail_ + earlier)};
  for (std::uint64_t freed = 0; freed <= earlier; ++freed, ++tail_) ids_.pop();
  return retired;
}

}  // namespace hcasim::mthca::provider
