#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "driver_shim/verbs/observations.h"

namespace hcasim::hosting {

// A program's memory, for those who only look.
class ObservedMemory : public verbs::ProgramMemory {
 public:
  virtual bool try_read(host::VirtualAddress address, Bytes into) const = 0;

  void read(host::VirtualAddress address, Bytes into) const final {
    if (!try_read(address, into)) std::ranges::fill(into, 0xff);
  }

  template <typename Plain>
  std::optional<Plain> object(std::uint64_t address) const {
    Plain value{};
    const Bytes bytes{reinterpret_cast<std::uint8_t*>(&value), sizeof value};
    if (!try_read(host::VirtualAddress{address}, bytes)) return std::nullopt;
    return value;
  }

  template <typename Plain>
  std::vector<Plain> array(std::uint64_t address, std::size_t count) const {
    std::vector<Plain> values(count);
    read(host::VirtualAddress{address},
         {reinterpret_cast<std::uint8_t*>(values.data()), count * sizeof(Plain)});
    return values;
  }
};

}  // namespace hcasim::hosting
