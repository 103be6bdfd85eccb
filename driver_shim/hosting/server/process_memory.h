#pragma once

#include "driver_shim/hosting/server/descriptor.h"
#include "driver_shim/hosting/server/memory_map.h"

namespace hcasim::hosting {

// Another process's memory, by its own addresses. Each read or write is one system call, and says
// whether all of it was mapped.
class ProcessMemory {
 public:
  // `mem` is the process's /proc/self/mem. Without it, access needs the right to trace the process.
  ProcessMemory(pid_t pid, Descriptor mem) : pid_{pid}, mem_{std::move(mem)}, map_{pid} {}

  // These two may pass over the pages' protection, as DMA does. Ask allows() first.
  bool read(host::VirtualAddress address, Bytes into) const;
  // The last byte lands last, since it is what programs poll.
  bool write(host::VirtualAddress address, ConstBytes from) const;

  bool allows(host::VirtualAddress address, std::uint64_t length, host::Pin use) const;

 private:
  pid_t pid_;
  Descriptor mem_;
  MemoryMap map_;
};

}  // namespace hcasim::hosting
