#include "driver_shim/hosting/server/iommu.h"

#include <algorithm>

#include "models/host/pages.h"

namespace hcasim::hosting {
namespace {

constexpr host::BusAddress window_begin{1ULL << 44};
constexpr std::uint64_t window_bytes = 1ULL << 62;
constexpr std::uint64_t frame_spacing = 2ULL * host::page_size;

// The first page of a range, and how many it touches.
std::pair<host::VirtualAddress, std::uint64_t> pages_of(host::VirtualAddress address,
                                                        std::uint64_t length) {
  const std::uint32_t offset = host::offset_in_page(address);
  return {host::VirtualAddress{raw(address) - offset}, host::pages_for(offset + length)};
}

}  // namespace

Iommu::Domain::~Domain() {
  for (const auto& [range, pinned] : pinned_) iommu_.runs_.erase(pinned.first_frame);
}

std::optional<std::vector<host::BusAddress>> Iommu::Domain::pin(host::VirtualAddress address,
                                                                std::uint64_t length,
                                                                host::Pin use) {
  std::vector<host::BusAddress> pages;
  if (length == 0) return pages;
  if (!memory_.allows(address, length, use)) return std::nullopt;

  const auto [start, count] = pages_of(address, length);
  Pinned& pinned = pinned_[{start, count}];
  if (pinned.uses++ == 0) {
    pinned.first_frame = iommu_.next_frame_;
    iommu_.next_frame_ += count;
    iommu_.runs_.emplace(pinned.first_frame, Run{this, start, count});
  }
  pages.reserve(count);
  for (std::uint64_t page = 0; page < count; ++page) {
    pages.push_back(window_begin + (pinned.first_frame + page) * frame_spacing);
  }
  return pages;
}

void Iommu::Domain::unpin(host::VirtualAddress address, std::uint64_t length) {
  const auto found = pinned_.find(pages_of(address, length));
  if (length == 0 || found == pinned_.end() || --found->second.uses > 0) return;
  iommu_.runs_.erase(found->second.first_frame);
  pinned_.erase(found);
}

std::optional<host::BusAddress> Iommu::Domain::bus_address(host::VirtualAddress address) const {
  std::optional<host::BusAddress> found;
  std::uint64_t fewest_pages = UINT64_MAX;
  for (const auto& [range, pinned] : pinned_) {
    if (range.first > address) break;
    const std::uint64_t page = (raw(address) - raw(range.first)) / host::page_size;
    if (page >= range.second || range.second > fewest_pages) continue;
    fewest_pages = range.second;
    found = window_begin +
            ((pinned.first_frame + page) * frame_spacing + host::offset_in_page(address));
  }
  return found;
}

Iommu::Iommu(host::SparseMemory& bus) : bus_{bus} { bus.attach(window_begin, window_bytes, *this); }

void Iommu::read(host::BusAddress address, Bytes into) {
  const std::optional<Target> target = translate(address);
  if (!target || !target->domain->memory_.read(target->address, into)) {
    std::ranges::fill(into, 0xff);
  }
}

void Iommu::write(host::BusAddress address, ConstBytes from) {
  const std::optional<Target> target = translate(address);
  if (target && target->domain->memory_.write(target->address, from)) target->domain->on_write_();
}

std::optional<Iommu::Target> Iommu::translate(host::BusAddress address) const {
  const std::uint64_t frame = (raw(address) - raw(window_begin)) / frame_spacing;
  const std::uint64_t offset = raw(address) % frame_spacing;
  const auto after = runs_.upper_bound(frame);
  if (offset >= host::page_size || after == runs_.begin()) return std::nullopt;
  const auto& [first_frame, run] = *std::prev(after);
  if (frame - first_frame >= run.pages) return std::nullopt;
  return Target{run.domain, run.start + ((frame - first_frame) * host::page_size + offset)};
}

}  // namespace hcasim::hosting
