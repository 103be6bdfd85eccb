#include "driver_shim/hosting/preload/files.h"

#include <fcntl.h>

#include "driver_shim/hosting/preload/connection.h"
#include "driver_shim/hosting/preload/paths.h"
#include "driver_shim/hosting/preload/registry.h"
#include "driver_shim/hosting/preload/system.h"
#include "driver_shim/hosting/preload/timeline.h"

namespace hcasim::hosting::preload {
namespace {

constinit Registry<File> files_by_inode;

void remember(int descriptor, File file, int flags) {
  file.id = identify(descriptor).value_or(protocol::FileId{});
  files_by_inode.set(file.id.inode, file);
  fcntl(descriptor, F_SETFL, flags & O_NONBLOCK);
  fcntl(descriptor, F_SETFD, (flags & O_CLOEXEC) != 0 ? FD_CLOEXEC : 0);
}

}  // namespace

const File* find_file(protocol::FileId id) {
  const File* file = files_by_inode.find(id.inode);
  return file != nullptr && file->id == id ? file : nullptr;
}

const File* find_file(int descriptor) {
  if (files_by_inode.empty()) return nullptr;
  const std::optional<protocol::FileId> id = identify(descriptor);
  return id ? find_file(*id) : nullptr;
}

int open_device(std::string_view device, int flags) {
  if (device.size() > NAME_MAX) return fail_with(ENAMETOOLONG);
  const Answer answer =
      call({.operation = protocol::Operation::open}, std::as_bytes(std::span{device}));
  if (answer.reply.error != 0) return fail_with(answer.reply.error);
  const bool is_verbs = device != connection_manager_device;
  remember(answer.descriptor,
           {.kind = is_verbs ? FileKind::verbs : FileKind::connection_manager,
            .device_number = device_number(device)},
           flags);
  join_simulated_time();
  return answer.descriptor;
}

void refresh_port_attributes(std::string_view path) {
  const auto has = [&](std::string_view part) { return path.find(part) != std::string_view::npos; };
  if (!is_hosted() || !path.starts_with(run_folder())) return;
  if (!has("/ports/") || has("/gids") || has("/pkeys")) return;
  constexpr std::string_view refresher = "sysfs";
  const Answer answer =
      call({.operation = protocol::Operation::open}, std::as_bytes(std::span{refresher}));
  if (answer.descriptor >= 0) close_directly(answer.descriptor);
}

void adopt_event_file(int descriptor) { remember(descriptor, {}, O_CLOEXEC); }

void report_closed(const File* file) {
  if (file == nullptr || !owns_connections()) return;
  call({.operation = protocol::Operation::close, .file = file->id});
}

}  // namespace hcasim::hosting::preload
