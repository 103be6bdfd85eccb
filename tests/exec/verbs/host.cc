#include "tests/exec/verbs/host.h"

#include <algorithm>

namespace hcasim::test {

Slice Slice::part(std::size_t offset, std::size_t length) const {
  REQUIRE(offset + length <= actual.size());
  return {actual.subspan(offset, length), shadow.subspan(offset, length), lkey};
}

void Slice::expect(std::span<const std::uint8_t> bytes) const {
  REQUIRE(bytes.size() <= shadow.size());
  std::ranges::copy(bytes, shadow.begin());
}

void Slice::expect_word(std::uint64_t value) const {
  std::memcpy(shadow.data(), &value, sizeof value);
}

std::uint64_t Slice::expected_word() const {
  std::uint64_t value = 0;
  std::memcpy(&value, shadow.data(), sizeof value);
  return value;
}

void Slice::store_word(std::uint64_t value) const {
  std::memcpy(actual.data(), &value, sizeof value);
  expect_word(value);
}

Host::Host(int card_index)
    : card{card_index}, noise_(card_index + 1), pd_{own(ibv_alloc_pd(card.context()))} {
  const bool has_windows = (card.limits.device_cap_flags & IBV_DEVICE_MEM_WINDOW) != 0;
  const unsigned access = has_windows ? bindable : unsigned{IBV_ACCESS_LOCAL_WRITE};
  regions_.push_back(register_region({*actual_, *shadow_}, access));
  fresh(0, size);
}

Slice Host::at(std::size_t offset, std::size_t length) const {
  return Slice{*actual_, *shadow_, region()->lkey}.part(offset, length);
}

Slice Host::fresh(std::size_t offset, std::size_t length) {
  const Slice slice = at(offset, length);
  for (std::uint8_t& byte : slice.actual) byte = static_cast<std::uint8_t>(noise_() >> 8);
  slice.accept_contents();
  return slice;
}

Owned<ibv_mr> Host::register_region(const Slice& slice, unsigned access) const {
  return own(ibv_reg_mr_iova2(pd(), slice.actual.data(), slice.length(), slice.address(), access));
}

Remote Host::expose(const Slice& slice, unsigned rights) {
  regions_.push_back(register_region(slice, rights | IBV_ACCESS_LOCAL_WRITE));
  return {slice, slice.address(), regions_.back()->rkey};
}

void Host::await_memory() const {
  eventually([&] { return first_wrong_byte() == size; });
  check_memory();
}

std::size_t Host::first_wrong_byte() const {
  if (*actual_ == *shadow_) return size;
  return std::ranges::mismatch(*actual_, *shadow_).in1 - actual_->begin();
}

}  // namespace hcasim::test
