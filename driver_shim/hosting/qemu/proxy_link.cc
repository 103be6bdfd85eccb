#include "driver_shim/hosting/qemu/proxy_link.h"

#include <fmt/format.h>
#include <sys/socket.h>

#include "driver_shim/hosting/plain_bytes.h"
#include "driver_shim/hosting/qemu/protocol_error.h"

namespace hcasim::hosting::qemu {
namespace {

using proxy::Command;

struct alignas(cmsghdr) RoomForDescriptors {
  std::array<char, CMSG_SPACE(proxy::max_regions * sizeof(int))> bytes{};
};

std::size_t payload_bytes_of(Command command) {
  switch (command) {
    case Command::memory_map: return sizeof(proxy::MemoryMap);
    case Command::config_write:
    case Command::config_read: return sizeof(proxy::ConfigAccess);
    case Command::bar_write:
    case Command::bar_read: return sizeof(proxy::BarAccess);
    case Command::interrupt_descriptors:
    case Command::reset: return 0;
    case Command::reply: break;
  }
  throw ProtocolError{fmt::format("QEMU's proxy device sent the unknown request {}", raw(command))};
}

void check_header(const proxy::Header& header) {
  const std::size_t expected = payload_bytes_of(header.command);
  if (header.payload_bytes == expected) return;
  throw ProtocolError{fmt::format("QEMU's proxy device sent request {} with {} bytes, and not {}",
                                  raw(header.command), header.payload_bytes, expected)};
}

void take_descriptors(const msghdr& message, std::vector<Descriptor>& descriptors) {
  const cmsghdr* rights = CMSG_FIRSTHDR(&message);
  if (rights != nullptr && rights->cmsg_type == SCM_RIGHTS) {
    const ConstBytes numbers{CMSG_DATA(rights), rights->cmsg_len - CMSG_LEN(0)};
    for (std::size_t at = 0; at < numbers.size(); at += sizeof(int)) {
      descriptors.emplace_back(from_bytes<int>(numbers.subspan(at)));
    }
  }
  if ((message.msg_flags & MSG_CTRUNC) != 0 || descriptors.size() > proxy::max_regions) {
    throw ProtocolError{"QEMU's proxy device sent more descriptors than could be taken"};
  }
}

}  // namespace

ProxyLink::ProxyLink(boost::asio::io_context& io, Descriptor socket, Handler on_message)
    : socket_{io, std::move(socket)}, on_message_{std::move(on_message)} {
  await_message();
}

void ProxyLink::await_message() {
  socket_.when(Watched::Condition::wait_read, [this] { receive(); });
}

void ProxyLink::receive() {
  Progress progress = fill_to(sizeof(proxy::Header));
  const auto header = from_bytes<proxy::Header>(bytes_);
  if (progress == Progress::complete) {
    check_header(header);
    progress = fill_to(sizeof header + header.payload_bytes);
  }
  switch (progress) {
    case Progress::partial: return await_message();
    case Progress::ended:
      if (filled_ == 0) return;
      throw ProtocolError{
          fmt::format("QEMU's proxy device hung up {} bytes into a message", filled_)};
    case Progress::complete:
      filled_ = 0;
      return on_message_({header.command,
                          ConstBytes{bytes_}.subspan(sizeof header, header.payload_bytes),
                          std::exchange(descriptors_, {})});
  }
}

// It reads no further, so that descriptors stay with their own message.
ProxyLink::Progress ProxyLink::fill_to(std::size_t size) {
  while (filled_ < size) {
    iovec rest{&bytes_[filled_], size - filled_};
    RoomForDescriptors room;
    msghdr message{
        .msg_iov = &rest, .msg_iovlen = 1, .msg_control = &room, .msg_controllen = sizeof room};
    const ssize_t got = ::recvmsg(socket_.get(), &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (got < 0 && errno == EAGAIN) return Progress::partial;
    if (got <= 0) return Progress::ended;
    take_descriptors(message, descriptors_);
    filled_ += got;
  }
  return Progress::complete;
}

// If QEMU has gone, the next read finds that out.
void ProxyLink::reply(std::uint64_t value) {
  const proxy::Reply message{.value = value};
  const ssize_t sent = ::send(socket_.get(), &message, sizeof message, MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent < 0 && errno == EAGAIN) throw ProtocolError{"QEMU's proxy device reads no replies"};
  await_message();
}

}  // namespace hcasim::hosting::qemu
