#pragma once

// The device and event files that the simulator has given this process.

#include <sys/types.h>

#include <string_view>

#include "driver_shim/hosting/protocol.h"

namespace hcasim::hosting::preload {

enum class FileKind { verbs, connection_manager, events };

struct File {
  protocol::FileId id;
  FileKind kind = FileKind::events;
  dev_t device_number = 0;

  bool is_device() const { return kind != FileKind::events; }
};

// These return null for all other files.
const File* find_file(protocol::FileId id);
const File* find_file(int descriptor);

// Like open, for a name in /dev/infiniband.
int open_device(std::string_view device, int flags);

// If `path` is that of a port's state or counter, has the simulator bring the file up to date.
void refresh_port_attributes(std::string_view path);

void adopt_event_file(int descriptor);

// Returns once the simulator has freed what the file held, if this was its last descriptor.
void report_closed(const File* file);

}  // namespace hcasim::hosting::preload
