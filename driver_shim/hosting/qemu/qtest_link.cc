#include "driver_shim/hosting/qemu/qtest_link.h"

#include <fmt/format.h>
#include <sys/socket.h>

#include <array>

#include "driver_shim/hosting/qemu/protocol_error.h"

namespace hcasim::hosting::qemu {
namespace {

constexpr std::size_t longest_reply = 256;

}  // namespace

QtestLink::QtestLink(boost::asio::io_context& io, Descriptor socket)
    : socket_{io, std::move(socket)} {
  await_replies();
}

void QtestLink::write_word(std::uint64_t address, std::uint32_t value) {
  submit(fmt::format("writel {:#x} {:#x}\n", address, value));
}

void QtestLink::set_ioapic_input(std::uint32_t input, bool asserted) {
  submit(fmt::format("set_irq_in /machine/q35/ioapic unnamed-gpio-in {} {:d}\n", input, asserted));
}

void QtestLink::submit(const std::string& command) {
  const bool awaits_room = !unsent_.empty();
  unsent_ += command;
  if (!awaits_room) flush();
}

void QtestLink::flush() {
  const ssize_t sent =
      ::send(socket_.get(), unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent >= 0) {
    unsent_.erase(0, sent);
  } else if (errno != EAGAIN) {
    unsent_.clear();  // QEMU has gone
  }
  if (!unsent_.empty()) socket_.when(Watched::Condition::wait_write, [this] { flush(); });
}

void QtestLink::await_replies() {
  socket_.when(Watched::Condition::wait_read, [this] { receive(); });
}

void QtestLink::receive() {
  std::array<char, 4096> block;
  const ssize_t got = ::recv(socket_.get(), block.data(), block.size(), MSG_DONTWAIT);
  if (got < 0 && errno == EAGAIN) return await_replies();
  if (got <= 0) return;

  for (const char letter : std::string_view{block.data(), static_cast<std::size_t>(got)}) {
    if (letter != '\n' && unfinished_reply_.size() < longest_reply) {
      unfinished_reply_ += letter;
    } else if (const std::string reply = std::exchange(unfinished_reply_, {}); reply != "OK") {
      throw ProtocolError{fmt::format("QEMU did not take an interrupt: qtest said '{}'", reply)};
    }
  }
  await_replies();
}

}  // namespace hcasim::hosting::qemu
