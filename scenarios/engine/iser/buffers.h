#pragma once

#include <algorithm>
#include <cstdint>

#include "driver_shim/verbs/context.h"
#include "models/host/host.h"

// The two kinds of memory that a kernel's storage stack hands to a card. Touching them takes no
// simulated time.
namespace hcasim::scenarios::iser {

// Equal buffers for PDUs, contiguous on the bus and under the local DMA lkey.
class PduBuffers {
 public:
  PduBuffers(verbs::Context& context, std::uint32_t count, std::uint32_t bytes);

  verbs::Sge sge(std::uint32_t index) const { return {raw(address(index)), bytes_, lkey_}; }
  void read(std::uint32_t index, Bytes into) const { memory_.read(address(index), into); }
  // Returns the SGE that sends it.
  verbs::Sge write(std::uint32_t index, ConstBytes pdu);
  // Throws Failure unless what follows the headers is the disk's data from `position`.
  void verify_data(std::uint32_t index, std::uint32_t length, std::uint64_t position) const;

 private:
  host::BusAddress address(std::uint32_t index) const { return base_ + index * stride_; }

  host::SparseMemory& memory_;
  hca::Key lkey_;
  std::uint32_t bytes_;
  std::uint64_t stride_;
  host::BusAddress base_;
};

// A part of an I/O's data, in pages that lie all over the bus.
struct DataRange {
  DataRange first(std::uint32_t bytes) const { return {address, bytes, position}; }
  DataRange after(std::uint32_t bytes) const {
    return {address + bytes, length - bytes, position + bytes};
  }
  // As much as is contiguous on the bus.
  DataRange first_segment() const {
    const auto offset = static_cast<std::uint32_t>(raw(address) % host::page_size);
    return first(std::min(length, host::page_size - offset));
  }
  bool is_one_segment() const { return first_segment().length == length; }
  host::BusAddress bus_address() const { return host::SimulatedAddressSpace::translate(address); }

  host::VirtualAddress address{};
  std::uint32_t length = 0;
  std::uint64_t position = 0;  // on the disk
};

// Adds an SGE for each segment until the list has `limit`, and returns what did not fit.
DataRange gather(verbs::SgeList& list, DataRange data, hca::Key dma_lkey, std::size_t limit);

void fill_from_disk(host::Host& host, DataRange data);
// Throws Failure unless every byte is the disk's.
void verify_against_disk(host::Host& host, DataRange data);

}  // namespace hcasim::scenarios::iser
