#include "driver_shim/hosting/server/channel.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <array>

#include "driver_shim/hosting/passed_descriptor.h"

namespace hcasim::hosting {
namespace {

// Asio's own sockets would survive exec, and cannot carry descriptors.
constexpr int socket_flags = SOCK_CLOEXEC | SOCK_NONBLOCK;

pid_t peer_of(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  ::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer.pid;
}

// Going through a descriptor of the folder lets its path be longer than a socket's address.
Descriptor listen_at(const std::filesystem::path& path) {
  const Descriptor folder = Descriptor::open(path.parent_path(), O_PATH);
  const std::string way =
      "/proc/self/fd/" + std::to_string(folder.get()) + "/" + path.filename().string();
  sockaddr_un address{.sun_family = AF_UNIX};
  way.copy(address.sun_path, sizeof address.sun_path - 1);
  Descriptor socket{::socket(AF_UNIX, SOCK_SEQPACKET | socket_flags, 0)};
  if (!socket || ::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      ::chmod(path.c_str(), S_IRUSR | S_IWUSR) != 0 || ::listen(socket.get(), SOMAXCONN) != 0) {
    throw_errno("listen on " + path.string());
  }
  return socket;
}

}  // namespace

Channel::Channel(boost::asio::io_context& io, Descriptor socket,
                 std::function<void(RequestMessage)> on_request, std::function<void()> on_end)
    : socket_{io, std::move(socket)},
      peer_{peer_of(socket_.get())},
      on_request_{std::move(on_request)},
      on_end_{std::move(on_end)} {
  await_request();
}

void Channel::await_request() {
  socket_.when(Watched::Condition::wait_read, [this] { receive(); });
}

void Channel::receive() {
  RequestMessage request;
  std::array<std::uint8_t, protocol::max_payload> payload;
  std::array parts{iovec{&request.header, sizeof request.header},
                   iovec{payload.data(), payload.size()}};
  DescriptorSpace control;
  msghdr message{.msg_iov = parts.data(),
                 .msg_iovlen = parts.size(),
                 .msg_control = &control,
                 .msg_controllen = CMSG_LEN(sizeof(int))};
  const ssize_t size = ::recvmsg(socket_.get(), &message, MSG_CMSG_CLOEXEC);
  if (size < 0 && errno == EAGAIN) return await_request();

  if (size >= 0) request.descriptor = Descriptor{attached_descriptor(message)};
  if (size < static_cast<ssize_t>(sizeof request.header) || (message.msg_flags & MSG_TRUNC) != 0) {
    return on_end_();
  }
  request.payload.assign(payload.begin(), payload.begin() + (size - sizeof request.header));
  await_request();
  on_request_(std::move(request));
}

void Channel::send(ReplyMessage reply) {
  std::array parts{iovec{&reply.header, sizeof reply.header},
                   iovec{reply.payload.data(), reply.payload.size()}};
  msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
  DescriptorSpace control;
  if (reply.descriptor) attach_descriptor(message, control, reply.descriptor.get());
  // Better that the thread sees the connection end than that it waits for ever.
  if (::sendmsg(socket_.get(), &message, MSG_NOSIGNAL) < 0) ::shutdown(socket_.get(), SHUT_RDWR);
}

Listener::Listener(boost::asio::io_context& io, const std::filesystem::path& path,
                   std::function<void(Descriptor)> on_connection)
    : socket_{io, listen_at(path)}, on_connection_{std::move(on_connection)} {
  await_connection();
}

void Listener::await_connection() {
  socket_.when(Watched::Condition::wait_read, [this] {
    Descriptor connection{::accept4(socket_.get(), nullptr, nullptr, socket_flags)};
    if (connection) {
      on_connection_(std::move(connection));
    } else if (errno != EAGAIN && errno != ECONNABORTED) {
      throw_errno("accept a program's connection");
    }
    await_connection();
  });
}

}  // namespace hcasim::hosting
