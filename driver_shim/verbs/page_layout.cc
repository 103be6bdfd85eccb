#include "driver_shim/verbs/page_layout.h"

#include <algorithm>
#include <bit>

namespace hcasim::verbs {
namespace {

constexpr int log_largest_page = 30;

int log_page_size_of(std::span<const host::BusAddress> pages, std::uint64_t iova) {
  // A large page must end wherever the bus addresses jump, and keep each byte's offset.
  std::uint64_t boundaries = iova ^ raw(pages.front());
  for (std::size_t i = 1; i < pages.size(); ++i) {
    if (pages[i] == pages[i - 1] + host::page_size) continue;
    boundaries |= (iova + i * host::page_size) | raw(pages[i]);
  }
  const std::uint64_t last_byte = iova + pages.size() * host::page_size - 1;
  const auto covers_all = static_cast<int>(std::bit_width(iova ^ last_byte));
  return std::min({std::countr_zero(boundaries), covers_all, log_largest_page});
}

}  // namespace

PageLayout with_largest_pages(std::span<const host::BusAddress> host_pages, std::uint64_t iova) {
  const std::uint64_t first = iova - iova % host::page_size;
  PageLayout layout{.log_page_size =
                        static_cast<std::uint8_t>(log_page_size_of(host_pages, first))};
  const std::uint64_t within = (std::uint64_t{1} << layout.log_page_size) - 1;
  for (std::size_t i = 0; i < host_pages.size(); ++i) {
    const std::uint64_t address = raw(host_pages[i]);
    if (i == 0 || (address & within) == 0)
      layout.pages.push_back(host::BusAddress{address & ~within});
  }
  return layout;
}

}  // namespace hcasim::verbs
