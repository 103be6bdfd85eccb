#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "driver_shim/hosting/process.h"

namespace hcasim::hosting {

namespace tap {
class Context;
}

// Where a mapping of a device file leads.
struct BarWindow {
  host::Host* host = nullptr;
  std::uint32_t bar = 0;
  std::uint64_t offset = 0;
  bool write_combining = false;  // neighbouring stores reach the card as one burst
  // Set for a page that holds only a free-running counter: it fills in a copy that programs read.
  // It is called outside any thread.
  std::function<void(Bytes page)> show_clock;
};

// What the server does for an open file. It outlives the file, and no call blocks.
class FileServices {
 public:
  virtual ~FileServices() = default;

  // Whether poll() finds the file's own descriptor readable. At first it does not.
  virtual void set_readable(bool readable) = 0;
  // The program now accepts connections, so its client may start.
  virtual void announce_listener() = 0;
};

// An open character device, as a kernel sees it. Each call runs in a sim::Thread, and calls from
// several threads or processes may overlap.
//
// A call may wait for the card. It must not wait for a program or a timer, nor with a deadline that
// it expects to reach: simulated time would leap there, ahead of the wall clock.
class DeviceFile {
 public:
  virtual ~DeviceFile() = default;

  // Success consumes the whole command. After EAGAIN, a blocking descriptor waits until the file is
  // readable and then writes again.
  virtual verbs::Errno write(Caller& caller, ConstBytes command) = 0;
  // `protection` is mmap's.
  virtual verbs::Result<BarWindow> map(Caller& /*caller*/, std::uint64_t /*offset*/,
                                       std::uint64_t /*length*/, int /*protection*/) {
    return verbs::Errno::einval;
  }
  // The last descriptor has been closed, or its process has died, and every call has returned. It
  // is not called when the simulation ends first: the destructor must then send the card nothing.
  virtual void release() = 0;

  // What hears of this process's calls into the provider, if anything does. It needs no thread.
  virtual tap::Context* tap(const Process& /*process*/) { return nullptr; }
};

struct CharacterDevice {
  std::string name;  // in /dev/infiniband
  std::function<verbs::Result<std::shared_ptr<DeviceFile>>(Caller&, FileServices&)> open;
};

}  // namespace hcasim::hosting
