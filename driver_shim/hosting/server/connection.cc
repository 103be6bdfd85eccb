#include "driver_shim/hosting/server/connection.h"

#include "driver_shim/hosting/server/stores.h"
#include "driver_shim/hosting/server/system_call.h"

namespace hcasim::hosting {

using protocol::Operation;

Connection::Connection(Kernel& kernel, Descriptor socket)
    : kernel_{kernel},
      channel_{kernel.io, std::move(socket),
               [this](RequestMessage request) { on_request(std::move(request)); },
               [this] { on_end(); }},
      thread_{kernel.scheduler, "hosted thread", [this] { serve(); }} {
  kernel.clients.add(*this);
}

void Connection::on_request(RequestMessage request) {
  if (!calls_) return greet(std::move(request));
  if (request.header.operation == Operation::report)
    return channel_.send(calls_->on_report(request));
  calls_->on_request(request);
  const Time start = kernel_.pacer->start_of(from_protocol(request.header.now));
  requests_.push_back({std::move(request), start});
  ++unanswered_;
  asked_.notify();
}

// This needs no simulated time, so a new thread does not wait for the others to rest.
void Connection::greet(RequestMessage request) {
  const protocol::Request& hello = request.header;
  ReplyMessage reply{{.now = to_protocol(kernel_.scheduler.now())}};
  if (hello.operation == Operation::hello && hello.value == protocol::version) {
    thread_id_ = static_cast<pid_t>(hello.thread);
    process_ = kernel_.process(channel_.peer(), hello.offset, std::move(request.descriptor));
    calls_.emplace(kernel_.files, *process_);
    news_seen_ = process_->news();
    reply.descriptor = process_->lease_memory();
  } else {
    reply.header.error = EPROTO;
  }
  channel_.send(std::move(reply));
}

void Connection::on_end() {
  if (const auto call = calls_ ? calls_->describe_call(thread_id_) : std::nullopt)
    kernel_.unfinished_calls.push_back(*call);
  ended_ = true;
  asked_.notify();
  if (sleeping_) process_->news_signal().notify();
}

void Connection::send_reply() {
  for (ReplyMessage& reply : replies_) {
    reply.header.now = to_protocol(kernel_.scheduler.now());
    news_seen_ = process_->news();
    --unanswered_;
    channel_.send(std::move(reply));
  }
  replies_.clear();
}

void Connection::serve() {
  while (true) {
    asked_.wait_for("a request", [this] { return ended_ || !requests_.empty(); });
    if (requests_.empty()) return;
    ReplyMessage reply;
    const verbs::Errno outcome = execute(requests_.front(), reply);
    requests_.pop_front();
    if (outcome != verbs::Errno::ok) reply = {{.error = static_cast<std::int32_t>(outcome)}};
    replies_.push_back(std::move(reply));
    kernel_.pacer->on_waking_program();
  }
}

verbs::Errno Connection::execute(const Queued& queued, ReplyMessage& reply) {
  const protocol::Request& header = queued.request.header;
  if (header.operation == Operation::sleep || header.operation == Operation::wait) {
    sleep(queued.start, false);
    if (kernel_.timed) sleep(from_protocol(header.value), header.operation == Operation::wait);
    return verbs::Errno::ok;
  }
  sim::sleep_until(queued.start);
  // A program that has seen another die must find its queue pairs gone, as it would under Linux.
  kernel_.files.await_releases();
  SystemCall call{kernel_.files, process_, queued.request, reply};
  switch (header.operation) {
    case Operation::store: return forward_stores(kernel_.files, queued.request.payload);
    case Operation::open: return call.open();
    case Operation::command: return call.write();
    case Operation::map: return call.map();
    case Operation::close: return call.close();
    case Operation::listen: kernel_.announce_listener(); return verbs::Errno::ok;
    default: return verbs::Errno::einval;
  }
}

void Connection::sleep(Time until, bool ends_with_news) {
  sleeping_ = true;
  process_->news_signal().wait_for(
      "its program's time",
      [&] { return ended_ || (ends_with_news && process_->news() != news_seen_); }, until);
  sleeping_ = false;
}

}  // namespace hcasim::hosting
