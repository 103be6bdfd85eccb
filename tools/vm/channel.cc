#include "tools/vm/channel.h"

#include <sys/socket.h>

#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>

#include "tools/exec/status.h"

namespace hcasim::tools::vm {

namespace asio = boost::asio;
using boost::system::error_code;
using hosting::Descriptor;

SocketPair::SocketPair() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "cannot make a socket");
  ours = Descriptor{ends[0]};
  theirs = Descriptor{ends[1]};
}

LineChannel::LineChannel(asio::io_context& io, Descriptor socket,
                         std::function<void(std::string_view)> on_line,
                         std::function<void()> on_close)
    : socket_{io, socket.release()}, on_line_{std::move(on_line)}, on_close_{std::move(on_close)} {
  read();
}

void LineChannel::read() {
  constexpr std::size_t longest_line = 4096;
  const auto take = [this](error_code error, std::size_t length) {
    if (error == asio::error::operation_aborted) return;
    if (error) length = pending_.size();
    const std::string_view line{pending_.data(), length};
    if (!line.empty()) on_line_(line.substr(0, line.find_last_not_of("\r\n") + 1));
    pending_.erase(0, length);
    if (!error || error == asio::error::not_found) return read();
    socket_.close();
    on_close_();
  };
  asio::async_read_until(socket_, asio::dynamic_buffer(pending_, longest_line), '\n', take);
}

ByteChannel::ByteChannel(asio::io_context& io, Descriptor socket, Descriptor sink,
                         std::function<void()> on_bytes)
    : socket_{io, socket.release()}, sink_{io, sink.release()}, on_bytes_{std::move(on_bytes)} {
  read();
}

void ByteChannel::read() {
  socket_.async_read_some(asio::buffer(buffer_), [this](error_code error, std::size_t length) {
    if (error == asio::error::operation_aborted) return;
    if (error) return sink_.close();
    count_ += length;
    asio::async_write(sink_, asio::buffer(buffer_, length),
                      [this](error_code failure, std::size_t) {
                        if (!failure) read();
                      });
    on_bytes_();
  });
}

}  // namespace hcasim::tools::vm
