#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>

#include "driver_shim/hosting/server/descriptor.h"
#include "models/host/address_space.h"

namespace hcasim::hosting {

// What a process has mapped, according to /proc.
class MemoryMap {
 public:
  explicit MemoryMap(pid_t pid);

  // False for a process that may not be inspected.
  bool is_known() const { return static_cast<bool>(maps_); }
  bool allows(host::VirtualAddress address, std::uint64_t length, host::Pin use) const;

 private:
  Descriptor maps_;
};

// The same question, put to the text of /proc/PID/maps.
bool listing_allows(const std::string& maps, std::uint64_t begin, std::uint64_t end, host::Pin use);

}  // namespace hcasim::hosting
