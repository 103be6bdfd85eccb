#include "models/host/address_space.h"

#include "models/host/pages.h"

namespace hcasim::host {
namespace {

// Virtual pages are the memory's frames in order, from about where Linux maps a program's buffers.
constexpr VirtualAddress base{0x7e00'0000'0000};

// As for_each_page(), but with each part's bus address.
template <typename Visit>
void for_each_bus_page(VirtualAddress address, std::uint64_t length, Visit visit) {
  for_each_page(address, length, [&](VirtualAddress at, std::uint64_t done, std::uint32_t size) {
    visit(SimulatedAddressSpace::translate(at), done, size);
  });
}

}  // namespace

BusAddress SimulatedAddressSpace::translate(VirtualAddress address) {
  const std::uint64_t frame_number = (raw(address) - raw(base)) / page_size;
  return SparseMemory::scattered_page(frame_number) + offset_in_page(address);
}

VirtualAddress SimulatedAddressSpace::allocate(std::uint64_t length, std::uint8_t fill) {
  return base + memory_.allocate_scattered(pages_for(length), fill) * page_size;
}

void SimulatedAddressSpace::release(VirtualAddress address, std::uint64_t length) {
  for_each_bus_page(address, length, [&](BusAddress at, std::uint64_t, std::uint32_t size) {
    memory_.release(at, size);
  });
}

[[gnu::flatten]] void SimulatedAddressSpace::read(VirtualAddress address, Bytes into) const {
  for_each_bus_page(address, into.size(),
                    [&](BusAddress at, std::uint64_t done, std::uint32_t size) {
                      memory_.read(at, into.subspan(done, size));
                    });
}

[[gnu::flatten]] void SimulatedAddressSpace::write(VirtualAddress address, ConstBytes from) {
  for_each_bus_page(address, from.size(),
                    [&](BusAddress at, std::uint64_t done, std::uint32_t size) {
                      memory_.write(at, from.subspan(done, size));
                    });
}

void SimulatedAddressSpace::fill(VirtualAddress address, std::uint64_t length, std::uint8_t value) {
  for_each_bus_page(address, length, [&](BusAddress at, std::uint64_t, std::uint32_t size) {
    memory_.fill(at, size, value);
  });
}

void SimulatedAddressSpace::watch(VirtualAddress address, std::uint64_t length,
                                  sim::Signal& signal) {
  for_each_bus_page(address, length, [&](BusAddress at, std::uint64_t, std::uint32_t size) {
    memory_.watch(at, size, signal);
  });
}

void SimulatedAddressSpace::unwatch(VirtualAddress address, std::uint64_t length,
                                    const sim::Signal& signal) {
  for_each_bus_page(address, length, [&](BusAddress at, std::uint64_t, std::uint32_t size) {
    memory_.unwatch(at, size, signal);
  });
}

std::optional<std::vector<BusAddress>> SimulatedAddressSpace::pin(VirtualAddress address,
                                                                  std::uint64_t length,
                                                                  Pin /*use*/) {
  std::vector<BusAddress> pages;
  if (length == 0) return pages;
  if (address + length < address) return std::nullopt;
  const VirtualAddress first{raw(address) - offset_in_page(address)};
  for (VirtualAddress page = first; page < address + length; page = page + page_size) {
    pages.push_back(translate(page));
    if (!memory_.is_mapped(pages.back())) return std::nullopt;
  }
  return pages;
}

}  // namespace hcasim::host
