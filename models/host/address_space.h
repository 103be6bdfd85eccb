#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/host/sparse_memory.h"
#include "sim/thread.h"

namespace hcasim::host {

// An address as a program sees it.
enum class VirtualAddress : std::uint64_t {};

constexpr VirtualAddress operator+(VirtualAddress address, std::uint64_t offset) {
  return VirtualAddress{raw(address) + offset};
}

// What the card will do with pinned memory.
enum class Pin : std::uint8_t { read_only, writable };

// A program's memory, as a kernel driver sees it.
class AddressSpace {
 public:
  virtual ~AddressSpace() = default;

  // The start of each page that the range touches, or nothing if any of them is not mapped,
  // or is not mapped for that use.
  virtual std::optional<std::vector<BusAddress>> pin(VirtualAddress address, std::uint64_t length,
                                                     Pin use) = 0;
  virtual void unpin(VirtualAddress address, std::uint64_t length) = 0;
};

// The memory of simulated software. No access takes simulated time: CpuCosts has the prices.
// Like DMA, an access outside every buffer reads all-ones and writes nothing.
class SimulatedAddressSpace final : public AddressSpace {
 public:
  explicit SimulatedAddressSpace(SparseMemory& memory) : memory_{memory} {}

  // Whole pages, with an unmapped one after them.
  VirtualAddress allocate(std::uint64_t length, std::uint8_t fill = 0);
  // Unmaps at once, pinned or not, and forgets any watch.
  void release(VirtualAddress address, std::uint64_t length);

  void read(VirtualAddress address, Bytes into) const;
  void write(VirtualAddress address, ConstBytes from);
  void fill(VirtualAddress address, std::uint64_t length, std::uint8_t value);

  // Notifies `signal` of each write to the range, so that polling software can sleep.
  void watch(VirtualAddress address, std::uint64_t length, sim::Signal& signal);
  void unwatch(VirtualAddress address, std::uint64_t length, const sim::Signal& signal);

  // Holds as far as the end of the page.
  static BusAddress translate(VirtualAddress address);

  std::optional<std::vector<BusAddress>> pin(VirtualAddress address, std::uint64_t length,
                                             Pin use) override;
  // Simulated pages never move, so there is nothing to undo.
  void unpin(VirtualAddress /*address*/, std::uint64_t /*length*/) override {}

 private:
  SparseMemory& memory_;
};

}  // namespace hcasim::host
