#include "driver_shim/hosting/server/file_table.h"

namespace hcasim::hosting {

FileTable::FileTable(sim::Scheduler& scheduler, boost::asio::io_context& io, Pacer& pacer,
                     Time event_delay, std::function<void()> on_listen)
    : scheduler_{scheduler},
      io_{io},
      pacer_{pacer},
      event_delay_{event_delay},
      on_listen_{std::move(on_listen)} {}

void FileTable::add(CharacterDevice device) {
  const std::string name = device.name;
  devices_.insert_or_assign(name, std::move(device));
}

verbs::Result<Descriptor> FileTable::open(std::string_view name, Caller& caller,
                                          const std::shared_ptr<HostedProcess>& process) {
  const auto device = devices_.find(name);
  if (device == devices_.end()) return verbs::Errno::enoent;
  verbs::Result<Pipe::Ends> ends = Pipe::make();
  if (!ends) return ends.error();

  const Inode inode = ends->inode;
  const auto file = std::make_shared<OpenDevice>(
      io_, std::move(ends->writer),
      OpenDevice::Hooks{.before_readable = waker_of(process),
                        .on_listen = on_listen_,
                        .on_hang_up = [this, inode] { release_in_background(inode); }});
  const verbs::Errno outcome = file->open(device->second, caller);
  if (outcome != verbs::Errno::ok) return outcome;
  open_.emplace(inode, file);
  return std::move(ends->reader);
}

verbs::Result<FileTable::Events> FileTable::make_events(
    std::size_t record_bytes, const std::shared_ptr<HostedProcess>& process) {
  verbs::Result<Pipe::Ends> ends = Pipe::make();
  if (!ends) return ends.error();
  const Inode inode = ends->inode;
  const auto events = std::make_shared<EventPipe>(
      scheduler_, io_, std::move(ends->writer),
      EventPipe::Setup{.record_bytes = record_bytes,
                       .delay = event_delay_,
                       .before_delivery = waker_of(process),
                       .on_hang_up = [this, inode] { events_.erase(inode); }});
  events_.emplace(inode, events);
  return Events{std::move(ends->reader), events};
}

// It also keeps the process, and so its address spaces, for as long as the file lasts.
std::function<void()> FileTable::waker_of(const std::shared_ptr<HostedProcess>& process) {
  return [this, process] {
    pacer_.on_waking_program();
    process->on_news();
  };
}

std::shared_ptr<OpenDevice> FileTable::device(Inode inode) const {
  const auto found = open_.find(inode);
  return found == open_.end() ? nullptr : found->second;
}

OpenFile FileTable::describe(Inode inode) const {
  OpenFile file{.inode = inode};
  if (const auto found = events_.find(inode); found != events_.end()) file.events = found->second;
  if (const auto open_device = device(inode)) file.device = open_device->file();
  return file;
}

void FileTable::on_close(Inode inode) {
  const std::shared_ptr<OpenDevice> file = device(inode);
  if (!file || !file->pipe().has_hung_up()) return;
  file->release();
  open_.erase(inode);
}

void FileTable::release_in_background(Inode inode) {
  ++releasing_;
  releasers_.emplace_back(scheduler_, "release", [this, inode] {
    on_close(inode);
    --releasing_;
    released_.notify();
  });
}

void FileTable::await_releases() {
  released_.wait_for("a dead program's files", [this] { return releasing_ == 0; });
}

void FileTable::show_clocks() const {
  for (const auto& [inode, file] : open_) file->show_clocks();
}

void FileTable::tidy() { releasers_.remove_if(std::mem_fn(&sim::Thread::finished)); }

}  // namespace hcasim::hosting
