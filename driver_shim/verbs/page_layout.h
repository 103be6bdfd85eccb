#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/host/memory.h"

namespace hcasim::verbs {

inline constexpr std::uint8_t log_host_page_size = 12;
static_assert(1U << log_host_page_size == host::page_size);

struct PageLayout {
  std::vector<host::BusAddress> pages;
  std::uint8_t log_page_size = log_host_page_size;
};

// Describes pinned host pages with the largest page size that their layout allows, when the card
// is to know the first of them by the address `iova`.
PageLayout with_largest_pages(std::span<const host::BusAddress> host_pages, std::uint64_t iova);

}  // namespace hcasim::verbs
