#include "driver_shim/hosting/qemu/guest_memory.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>

#include "driver_shim/hosting/qemu/protocol_error.h"

namespace hcasim::hosting::qemu {
namespace {

template <typename Word>
bool word_fits(const std::uint8_t* shared, std::size_t left) {
  return left >= sizeof(Word) && reinterpret_cast<std::uintptr_t>(shared) % sizeof(Word) == 0;
}

// Calls `move` with each widest aligned word of the shared bytes in turn, and with its offset.
void for_each_word(std::uint8_t* shared, std::size_t size, const auto& move) {
  for (std::size_t done = 0; done < size;) {
    const auto step = [&]<typename Word>(Word /*type*/) {
      if (!word_fits<Word>(shared + done, size - done)) return false;
      move(std::atomic_ref{*reinterpret_cast<Word*>(shared + done)}, done);
      done += sizeof(Word);
      return true;
    };
    if (!step(std::uint64_t{}) && !step(std::uint32_t{})) step(std::uint8_t{});
  }
}

void load_in_order(std::uint8_t* shared, Bytes into) {
  for_each_word(shared, into.size(), [into](auto word, std::size_t offset) {
    const auto value = word.load(std::memory_order_acquire);
    std::memcpy(&into[offset], &value, sizeof value);
  });
}

void store_in_order(std::uint8_t* shared, ConstBytes from) {
  for_each_word(shared, from.size(), [from](auto word, std::size_t offset) {
    typename decltype(word)::value_type value{};
    std::memcpy(&value, &from[offset], sizeof value);
    word.store(value, std::memory_order_release);
  });
}

std::uint64_t size_of(const Descriptor& file) {
  struct stat status {};
  return ::fstat(file.get(), &status) == 0 ? status.st_size : 0;
}

}  // namespace

void GuestMemory::Unmap::operator()(std::uint8_t* start) const { ::munmap(start, size); }

void GuestMemory::remap(const proxy::MemoryMap& map, std::span<const Descriptor> files) {
  std::vector<Region> regions;
  for (std::size_t n = 0; n < files.size(); ++n) {
    regions.push_back(
        map_region(map.addresses.at(n), map.sizes.at(n), files[n], map.file_offsets.at(n)));
  }
  regions_ = std::move(regions);
}

GuestMemory::Region GuestMemory::map_region(std::uint64_t address, std::uint64_t size,
                                            const Descriptor& file, std::uint64_t offset) {
  const auto refusal = [&](std::string_view cause) {
    return ProtocolError{fmt::format("cannot map {:#x} bytes of the guest's memory at {:#x}: {}",
                                     size, address, cause)};
  };
  // Touching a page past the end of a file would kill us.
  const std::uint64_t file_bytes = size_of(file);
  if (offset > file_bytes || size > file_bytes - offset) throw refusal("its file is too short");
  void* start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(),
                       static_cast<off_t>(offset));
  if (start == MAP_FAILED) throw refusal(std::strerror(errno));
  return {address, size, {static_cast<std::uint8_t*>(start), Unmap{size}}};
}

GuestMemory::Stretch GuestMemory::stretch_at(host::BusAddress address, std::size_t most) const {
  for (const Region& region : regions_) {
    const std::uint64_t offset = raw(address) - region.address;
    if (offset < region.size) return {&region.start[offset], std::min(most, region.size - offset)};
    most = std::min(most, region.address - raw(address));
  }
  return {nullptr, most};
}

void GuestMemory::read(host::BusAddress address, Bytes into) {
  for (std::size_t done = 0; done < into.size();) {
    const Stretch stretch = stretch_at(address + done, into.size() - done);
    const Bytes part = into.subspan(done, stretch.size);
    if (stretch.start != nullptr) {
      load_in_order(stretch.start, part);
    } else {
      std::ranges::fill(part, 0xff);
    }
    done += stretch.size;
  }
}

void GuestMemory::write(host::BusAddress address, ConstBytes from) {
  for (std::size_t done = 0; done < from.size();) {
    const Stretch stretch = stretch_at(address + done, from.size() - done);
    if (stretch.start != nullptr) store_in_order(stretch.start, from.subspan(done, stretch.size));
    done += stretch.size;
  }
}

}  // namespace hcasim::hosting::qemu
