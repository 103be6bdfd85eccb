#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "driver_shim/hosting/server/call_reader.h"
#include "driver_shim/hosting/server/channel.h"
#include "driver_shim/hosting/server/kernel.h"

namespace hcasim::hosting {

// One thread of a program, and the sim::Thread that makes its requests in turn.
class Connection final : private Client {
 public:
  Connection(Kernel& kernel, Descriptor socket);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() override { kernel_.clients.remove(*this); }

  // The program has hung up, and nothing that it asked for is half done.
  bool finished() const { return thread_.finished(); }

 private:
  struct Queued {
    RequestMessage request;
    Time start;
  };

  pid_t process_id() const override { return channel_.peer(); }
  pid_t thread_id() const override { return thread_id_; }
  bool awaits_reply() const override { return unanswered_ > 0; }
  const sim::Stage* sleeper() const override { return sleeping_ ? &thread_ : nullptr; }
  void send_reply() override;

  void on_request(RequestMessage request);
  void on_end();
  void greet(RequestMessage request);

  void serve();
  verbs::Errno execute(const Queued& queued, ReplyMessage& reply);
  void sleep(Time until, bool ends_with_news);

  Kernel& kernel_;
  Channel channel_;
  std::shared_ptr<HostedProcess> process_;
  std::optional<CallReader> calls_;
  pid_t thread_id_ = 0;
  std::deque<Queued> requests_;
  std::vector<ReplyMessage> replies_;
  std::uint32_t unanswered_ = 0;
  std::uint64_t news_seen_ = 0;
  bool sleeping_ = false;
  bool ended_ = false;
  sim::Signal asked_;
  sim::Thread thread_;
};

}  // namespace hcasim::hosting
