#pragma once

#include <algorithm>
#include <cstdint>

#include "models/host/memory.h"

namespace hcasim::host {

template <typename Address>
constexpr std::uint32_t offset_in_page(Address address) {
  return raw(address) % page_size;
}

// At least one, so that even an empty buffer has an address of its own.
constexpr std::uint64_t pages_for(std::uint64_t length) {
  return length == 0 ? 1 : (length - 1) / page_size + 1;
}

// Cuts a range at page boundaries, and calls visit(address, bytes before it, length) for each part.
template <typename Address, typename Visit>
void for_each_page(Address address, std::uint64_t length, Visit visit) {
  for (std::uint64_t done = 0; done < length;) {
    const std::uint64_t room = page_size - offset_in_page(address + done);
    const auto size = static_cast<std::uint32_t>(std::min(room, length - done));
    visit(address + done, done, size);
    done += size;
  }
}

}  // namespace hcasim::host
