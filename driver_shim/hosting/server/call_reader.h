#pragma once

#include <optional>
#include <string>

#include "driver_shim/hosting/provider_call.h"
#include "driver_shim/hosting/server/channel.h"
#include "driver_shim/hosting/server/file_table.h"

namespace hcasim::hosting {

// Passes one thread's calls into providers, and its doorbells, to the files' taps. It works as each
// message arrives, outside the simulation.
class CallReader {
 public:
  CallReader(const FileTable& files, HostedProcess& process) : files_{files}, process_{process} {}

  // Notes where the thread's ProviderCall is, and looks at any stores.
  void on_request(const RequestMessage& request);
  ReplyMessage on_report(const RequestMessage& request);

  // Says which call the thread is in, if it is in one.
  std::optional<std::string> describe_call(pid_t thread) const;

 private:
  std::optional<protocol::ProviderCall> read_call() const;
  tap::Context* tap_of(protocol::FileId file) const;
  void begin(const protocol::ProviderCall& call);
  void show_stores(ConstBytes stores) const;
  std::vector<verbs::Step> read_steps(const protocol::ProviderCall& call) const;

  const FileTable& files_;
  HostedProcess& process_;
  std::uint64_t call_address_ = 0;
  bool has_begun_ = false;
};

}  // namespace hcasim::hosting
