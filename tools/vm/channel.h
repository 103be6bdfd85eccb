#pragma once

#include <utility>
// Boost.Asio 1.74 needs the above.
#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "driver_shim/hosting/server/descriptor.h"

// The connections to the guest's serial ports. Their constructors throw std::system_error.
namespace hcasim::tools::vm {

struct SocketPair {
  SocketPair();

  hosting::Descriptor ours;
  hosting::Descriptor theirs;  // to be closed once a child has it
};

// Lines of text from the guest, without their ends. One that is very long comes in pieces.
class LineChannel {
 public:
  LineChannel(boost::asio::io_context& io, hosting::Descriptor socket,
              std::function<void(std::string_view)> on_line, std::function<void()> on_close);

  bool is_open() const { return socket_.is_open(); }

 private:
  void read();

  boost::asio::posix::stream_descriptor socket_;
  std::function<void(std::string_view)> on_line_;
  std::function<void()> on_close_;
  std::string pending_;
};

// Copies bytes from the guest into a sink and counts them, no faster than the sink takes them. It
// closes the sink at their end.
class ByteChannel {
 public:
  ByteChannel(boost::asio::io_context& io, hosting::Descriptor socket, hosting::Descriptor sink,
              std::function<void()> on_bytes);

  std::uint64_t count() const { return count_; }

 private:
  void read();

  boost::asio::posix::stream_descriptor socket_;
  boost::asio::posix::stream_descriptor sink_;
  std::function<void()> on_bytes_;
  std::array<char, 16384> buffer_{};
  std::uint64_t count_ = 0;
};

}  // namespace hcasim::tools::vm
