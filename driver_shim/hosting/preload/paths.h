#pragma once

// Where the kernel's RDMA files are found in a hosted program.

#include <sys/types.h>

#include <string_view>

#include "driver_shim/hosting/preload/run.h"

namespace hcasim::hosting::preload {

// A path under /sys or /dev/infiniband, moved into the run's folder. Others stay as they are.
// A device file becomes one of its attributes, which exists exactly if the device does.
class Redirected {
 public:
  explicit Redirected(const char* path);
  Redirected(const Redirected&) = delete;
  Redirected& operator=(const Redirected&) = delete;

  const char* path() const { return path_; }

  // "uverbs0" for /dev/infiniband/uverbs0. Empty unless the path is that of a device file.
  std::string_view device() const { return device_; }

 private:
  void move_to(const char* folder, const char* name, const char* attribute = "");

  const char* path_;
  std::string_view device_;
  std::array<char, 1024> moved_;
};

inline constexpr std::string_view connection_manager_device = "rdma_cm";

dev_t device_number(std::string_view device);

}  // namespace hcasim::hosting::preload
