#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "driver_shim/hosting/server/event_pipe.h"
#include "driver_shim/hosting/server/hosted_process.h"
#include "driver_shim/hosting/server/open_device.h"
#include "driver_shim/hosting/server/pacer.h"

namespace hcasim::hosting {

// The devices, and the files that programs hold open. A file is known by the inode of its pipe.
class FileTable {
 public:
  FileTable(sim::Scheduler& scheduler, boost::asio::io_context& io, Pacer& pacer, Time event_delay,
            std::function<void()> on_listen);

  void add(CharacterDevice device);

  // Each gives the program's end of a new file.
  verbs::Result<Descriptor> open(std::string_view name, Caller& caller,
                                 const std::shared_ptr<HostedProcess>& process);
  struct Events {
    Descriptor reader;
    std::shared_ptr<EventDescriptor> writer;
  };
  verbs::Result<Events> make_events(std::size_t record_bytes,
                                    const std::shared_ptr<HostedProcess>& process);

  // Null if there is none.
  std::shared_ptr<OpenDevice> device(Inode inode) const;
  OpenFile describe(Inode inode) const;

  // A descriptor has been closed. If it was the last, this sim::Thread releases the file.
  void on_close(Inode inode);
  // Blocks this sim::Thread while the files of a program that has died are being released.
  void await_releases();
  void show_clocks() const;
  // Frees what finished releases held. Call it outside the simulation.
  void tidy();

 private:
  std::function<void()> waker_of(const std::shared_ptr<HostedProcess>& process);
  void release_in_background(Inode inode);

  sim::Scheduler& scheduler_;
  boost::asio::io_context& io_;
  Pacer& pacer_;
  Time event_delay_;
  std::function<void()> on_listen_;
  std::map<std::string, CharacterDevice, std::less<>> devices_;
  std::map<Inode, std::shared_ptr<EventPipe>> events_;
  std::map<Inode, std::shared_ptr<OpenDevice>> open_;
  std::uint32_t releasing_ = 0;
  sim::Signal released_;
  std::list<sim::Thread> releasers_;
};

}  // namespace hcasim::hosting
