// One end's card, protection domain and memory. A shadow copy says what every byte should be, so a
// case fails on a stray write wherever it lands.
#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "tests/exec/verbs/card.h"

namespace hcasim::test {

using Bytes = std::vector<std::uint8_t>;

// A range of a host's memory.
struct Slice {
  std::span<std::uint8_t> actual;
  std::span<std::uint8_t> shadow;
  std::uint32_t lkey;

  std::uint64_t address() const { return reinterpret_cast<std::uintptr_t>(actual.data()); }
  std::uint32_t length() const { return static_cast<std::uint32_t>(actual.size()); }
  Slice part(std::size_t offset, std::size_t length) const;

  // These say what the card is about to put here.
  void expect(std::span<const std::uint8_t> bytes) const;
  void expect_word(std::uint64_t value) const;
  // For bytes whose value no rule settles.
  void accept_contents() const { expect(actual); }

  std::uint64_t expected_word() const;
  void store_word(std::uint64_t value) const;
};

// What a peer needs in order to reach some memory.
struct Remote {
  Slice memory;
  std::uint64_t address;
  std::uint32_t rkey;

  Remote part(std::size_t offset, std::size_t length) const {
    return {memory.part(offset, length), address + offset, rkey};
  }
};

class Host {
 public:
  static constexpr std::size_t size = 128 * 1024;
  static constexpr unsigned bindable = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND;

  explicit Host(int card_index);
  ~Host() { CHECK(first_wrong_byte() == size); }

  ibv_pd* pd() const { return pd_.get(); }
  // All the memory. Windows may be bound to it, but it grants a peer nothing.
  ibv_mr* region() const { return regions_.front().get(); }

  Slice at(std::size_t offset, std::size_t length) const;
  // New contents, so that a transfer that does nothing cannot pass on an earlier one's result.
  Slice fresh(std::size_t offset, std::size_t length);

  Owned<ibv_mr> register_region(const Slice& slice, unsigned access) const;
  Remote expose(const Slice& slice, unsigned rights);

  void check_memory() const { REQUIRE(first_wrong_byte() == size); }
  // An RDMA write may be acknowledged before its last byte is in memory.
  void await_memory() const;

  const Card card;

 private:
  struct alignas(4096) Pages : std::array<std::uint8_t, size> {};

  std::size_t first_wrong_byte() const;

  std::unique_ptr<Pages> actual_ = std::make_unique<Pages>();
  std::unique_ptr<Pages> shadow_ = std::make_unique<Pages>();
  std::minstd_rand noise_;
  Owned<ibv_pd> pd_;
  std::vector<Owned<ibv_mr>> regions_;
};

}  // namespace hcasim::test
