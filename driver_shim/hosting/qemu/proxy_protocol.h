#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// What QEMU's x-pci-proxy-dev says on its stream socket: a header and then a payload, both in the
// host's byte order. It waits for a reply to all but memory_map and interrupt_descriptors.
namespace hcasim::hosting::qemu::proxy {

enum class Command : std::int32_t {
  memory_map = 0,
  reply = 1,  // its payload is 64 bits
  config_write = 2,
  config_read = 3,
  bar_write = 4,
  bar_read = 5,
  interrupt_descriptors = 6,  // two eventfds, which only KVM would watch
  reset = 7,
};

struct Header {
  Command command{};
  std::uint64_t payload_bytes = 0;
};

inline constexpr std::size_t max_regions = 8;

// The guest's RAM. A descriptor comes with it for each region that is in use.
struct MemoryMap {
  std::array<std::uint64_t, max_regions> addresses{};
  std::array<std::uint64_t, max_regions> sizes{};
  std::array<std::uint64_t, max_regions> file_offsets{};
};

struct ConfigAccess {
  std::uint32_t offset = 0;
  std::uint32_t value = 0;
  std::uint32_t length = 0;
};

struct BarAccess {
  std::uint64_t address = 0;  // on the bus
  std::uint64_t value = 0;
  std::uint32_t size = 0;
  std::uint8_t is_memory = 0;
};

struct Reply {
  Header header{Command::reply, sizeof(std::uint64_t)};
  std::uint64_t value = 0;
};

static_assert(sizeof(Header) == 16 && sizeof(MemoryMap) == 192 && sizeof(ConfigAccess) == 12 &&
              sizeof(BarAccess) == 24 && sizeof(Reply) == 24);

}  // namespace hcasim::hosting::qemu::proxy
