#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <vector>

#include "driver_shim/hosting/protocol.h"
#include "driver_shim/hosting/server/watched.h"
#include "sim/bytes.h"

namespace hcasim::hosting {

template <typename Header>
struct Message {
  Header header;
  std::vector<std::uint8_t> payload;
  Descriptor descriptor;
};
using RequestMessage = Message<protocol::Request>;
using ReplyMessage = Message<protocol::Reply>;

// The simulator's end of one thread's socket.
class Channel {
 public:
  // The handlers come from the io_context. A message too short or too long ends the connection.
  Channel(boost::asio::io_context& io, Descriptor socket,
          std::function<void(RequestMessage)> on_request, std::function<void()> on_end);

  pid_t peer() const { return peer_; }
  // Lost if the peer has gone.
  void send(ReplyMessage reply);

 private:
  void await_request();
  void receive();

  Watched socket_;
  pid_t peer_;
  std::function<void(RequestMessage)> on_request_;
  std::function<void()> on_end_;
};

// Accepts connections to a Unix socket that only this user may write to.
class Listener {
 public:
  // Throws std::system_error.
  Listener(boost::asio::io_context& io, const std::filesystem::path& path,
           std::function<void(Descriptor)> on_connection);

 private:
  void await_connection();

  Watched socket_;
  std::function<void(Descriptor)> on_connection_;
};

}  // namespace hcasim::hosting
