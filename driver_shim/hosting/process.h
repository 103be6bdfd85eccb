#pragma once

#include <sys/types.h>

#include <compare>
#include <cstdint>
#include <memory>

#include "driver_shim/hosting/event_descriptor.h"
#include "driver_shim/verbs/result.h"
#include "models/host/address_space.h"

namespace hcasim::host {
class Host;
}

namespace hcasim::hosting {

class DeviceFile;
class ObservedMemory;

// One image of a hosted program: fork and exec each make a new one. A file can outlive the process
// that opened it, whose memory then answers as if nothing were mapped.
class Process {
 public:
  virtual ~Process() = default;

  virtual pid_t pid() const = 0;

  // EFAULT unless the program itself could read, or write, the whole range.
  virtual verbs::Errno copy_in(host::VirtualAddress from, Bytes into) = 0;
  virtual verbs::Errno copy_out(host::VirtualAddress to, ConstBytes from) = 0;

  // The memory as the card in `host` reaches it. It lasts as long as the process object does.
  virtual host::AddressSpace& address_space(host::Host& host) = 0;
  // Likewise, for the checker. Null if the process cannot be observed.
  virtual const ObservedMemory* observed_memory(host::Host& /*host*/) { return nullptr; }
};

struct Inode {
  std::uint64_t device = 0;
  std::uint64_t number = 0;

  auto operator<=>(const Inode&) const = default;
};

// What one of a program's descriptors refers to.
struct OpenFile {
  Inode inode;
  std::shared_ptr<EventDescriptor> events;  // if install() made it
  std::shared_ptr<DeviceFile> device;       // if it is a hosted device
};

// The thread that is making a system call. It is valid only during that call.
class Caller {
 public:
  virtual ~Caller() = default;

  virtual const std::shared_ptr<Process>& process() const = 0;

  // Gives the program a new descriptor, from which it reads records of one size. If the call
  // succeeds, its 32-bit number is written to `number_at`, after any copy_out(). One for each call.
  virtual verbs::Result<std::shared_ptr<EventDescriptor>> install(
      std::size_t record_bytes, host::VirtualAddress number_at) = 0;
  // The file whose descriptor the command holds. Fails with EBADF.
  virtual verbs::Result<OpenFile> named_file() = 0;
};

}  // namespace hcasim::hosting
