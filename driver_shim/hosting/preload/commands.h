#pragma once

#include <sys/types.h>

#include "driver_shim/hosting/preload/files.h"

namespace hcasim::hosting::preload {

// Like write, for a device file. The simulator decodes the command: only descriptors, which mean
// nothing there, are translated here.
ssize_t write_command(int descriptor, const File& file, const void* data, std::size_t size);

}  // namespace hcasim::hosting::preload
