#include "driver_shim/hosting/server/system_call.h"

namespace hcasim::hosting {
namespace {

Inode inode_of(protocol::FileId file) { return {file.device, file.inode}; }

}  // namespace

verbs::Errno SystemCall::open() {
  const std::string name{request_.payload.begin(), request_.payload.end()};
  return attach(files_.open(name, *this, hosted_));
}

verbs::Errno SystemCall::write() {
  const std::shared_ptr<OpenDevice> file = files_.device(inode_of(request_.header.file));
  return file ? file->write(*this, request_.payload) : verbs::Errno::ebadf;
}

verbs::Errno SystemCall::map() {
  const std::shared_ptr<OpenDevice> file = files_.device(inode_of(request_.header.file));
  if (!file) return verbs::Errno::ebadf;
  return attach(file->map(*this, request_.header.offset, request_.header.value,
                          static_cast<int>(request_.header.protection)));
}

verbs::Errno SystemCall::close() {
  files_.on_close(inode_of(request_.header.file));
  return verbs::Errno::ok;
}

verbs::Result<std::shared_ptr<EventDescriptor>> SystemCall::install(
    std::size_t record_bytes, host::VirtualAddress number_at) {
  verbs::Result<FileTable::Events> events = files_.make_events(record_bytes, hosted_);
  if (!events) return events.error();
  reply_.descriptor = std::move(events->reader);
  reply_.header.address = raw(number_at);
  reply_.payload.resize(sizeof(std::int32_t));
  return events->writer;
}

verbs::Result<OpenFile> SystemCall::named_file() {
  if (request_.header.named == protocol::FileId{}) return verbs::Errno::ebadf;
  return files_.describe(inode_of(request_.header.named));
}

verbs::Errno SystemCall::attach(verbs::Result<Descriptor> descriptor) {
  if (descriptor) reply_.descriptor = std::move(*descriptor);
  return descriptor.error();
}

}  // namespace hcasim::hosting
