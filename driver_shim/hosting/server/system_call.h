#pragma once

#include <memory>

#include "driver_shim/hosting/server/channel.h"
#include "driver_shim/hosting/server/file_table.h"

namespace hcasim::hosting {

// One request that concerns files. It runs in the caller's sim::Thread, and fills in the reply.
class SystemCall final : private Caller {
 public:
  SystemCall(FileTable& files, const std::shared_ptr<HostedProcess>& process,
             const RequestMessage& request, ReplyMessage& reply)
      : files_{files}, hosted_{process}, process_{process}, request_{request}, reply_{reply} {}

  verbs::Errno open();
  verbs::Errno write();
  verbs::Errno map();
  verbs::Errno close();

 private:
  const std::shared_ptr<Process>& process() const override { return process_; }
  verbs::Result<std::shared_ptr<EventDescriptor>> install(std::size_t record_bytes,
                                                          host::VirtualAddress number_at) override;
  verbs::Result<OpenFile> named_file() override;
  verbs::Errno attach(verbs::Result<Descriptor> descriptor);

  FileTable& files_;
  std::shared_ptr<HostedProcess> hosted_;
  std::shared_ptr<Process> process_;
  const RequestMessage& request_;
  ReplyMessage& reply_;
};

}  // namespace hcasim::hosting
