#include "tests/driver_shim/hosting/qemu/fake_qemu.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <cstring>
#include <utility>
// Asio needs <utility> first.
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <catch2/catch.hpp>

#include "models/presets/preset.h"
#include "tests/models/external/events.h"

namespace hcasim::hosting::qemu::test {
namespace {

constexpr int most_steps = 10'000;

bool is_readable(const Descriptor& socket) {
  pollfd watch{.fd = socket.get(), .events = POLLIN};
  return ::poll(&watch, 1, 0) == 1;
}

}  // namespace

Words message(std::uint32_t command, const Words& payload) {
  Words words{command, 0, static_cast<std::uint32_t>(4 * payload.size()), 0};
  for (const std::uint32_t word : payload) words.push_back(word);
  return words;
}

Words memory_map(std::uint32_t address, std::uint32_t size, std::uint32_t file_offset) {
  Words payload(48);
  payload[0] = address;
  payload[16] = size;
  payload[32] = file_offset;
  return message(0, payload);
}

Descriptor memory_file(std::size_t size) {
  Descriptor file{::memfd_create("ram", MFD_CLOEXEC)};
  REQUIRE(::ftruncate(file.get(), static_cast<off_t>(size)) == 0);
  return file;
}

FakeQemu::FakeQemu() : network{simulation, presets::default_fabric(), 2, 1}, bridge{simulation} {
  for (const std::size_t index : {0, 1}) {
    cards.push_back(&bridge.add_card(presets::connectx3().config(), network.port(index)));
  }
  const std::vector<int> ends = bridge.descriptors();
  qtest = Descriptor{::dup(ends.at(0))};
  for (const std::size_t index : {1, 2}) proxies.emplace_back(::dup(ends.at(index)));
}

void FakeQemu::send(std::size_t card, const Words& words, const std::vector<int>& descriptors) {
  send_bytes(card, {reinterpret_cast<const std::uint8_t*>(words.data()), 4 * words.size()},
             descriptors);
}

void FakeQemu::send_bytes(std::size_t card, ConstBytes bytes, const std::vector<int>& descriptors) {
  iovec data{const_cast<std::uint8_t*>(bytes.data()), bytes.size()};
  msghdr header{.msg_iov = &data, .msg_iovlen = 1};
  const std::size_t size = descriptors.size() * sizeof(int);
  std::vector<char> room(CMSG_SPACE(size));
  if (size != 0) {
    header.msg_control = room.data();
    header.msg_controllen = room.size();
    const cmsghdr rights{CMSG_LEN(size), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(room.data(), &rights, sizeof rights);
    std::memcpy(&room[CMSG_LEN(0)], descriptors.data(), size);
  }
  REQUIRE(::sendmsg(proxies.at(card).get(), &header, MSG_DONTWAIT) == std::ssize(bytes));
}

std::uint64_t FakeQemu::await_reply(std::size_t card) {
  run_until([&] { return is_readable(proxies.at(card)); });
  std::array<std::uint64_t, 3> reply{};
  REQUIRE(::recv(proxies[card].get(), reply.data(), sizeof reply, MSG_DONTWAIT) == 24);
  REQUIRE(static_cast<std::uint32_t>(reply[0]) == 1);
  REQUIRE(reply[1] == 8);
  return reply[2];
}

std::uint64_t FakeQemu::ask(std::size_t card, const Words& request) {
  send(card, request);
  return await_reply(card);
}

void FakeQemu::write_config(std::size_t card, std::uint32_t offset, std::uint32_t value) {
  ask(card, message(2, {offset, value, 4}));
}

std::uint64_t FakeQemu::load(std::size_t card, std::uint32_t address, std::uint32_t size) {
  return ask(card, message(5, {address, 0, 0, 0, size, 1}));
}

void FakeQemu::store(std::size_t card, std::uint32_t address, std::uint32_t value) {
  ask(card, message(4, {address, 0, value, 0, 4, 1}));
}

void FakeQemu::enable(std::size_t card) {
  send(card, memory_map(0, 0x10000), {ram.get()});
  write_config(card, 0x10, control);
  write_config(card, 0x04, 0x0006);
}

void FakeQemu::enable_msix(std::size_t card, std::uint32_t address, std::uint32_t data) {
  write_config(card, 0x9c, 0x8000'0000);
  store(card, control + 0x7c000, address);
  store(card, control + 0x7c008, data);
  store(card, control + 0x7c00c, 0);
}

void FakeQemu::raise_event(std::size_t card) {
  external::test::raise_event(cards.at(card)->engine(), 0);
  simulation.scheduler.settle();
}

// Each step is given a handler that does nothing, so that none waits.
void FakeQemu::run_until(const std::function<bool()>& condition) {
  bridge.on_step([this] { bridge.stop(); });
  for (int step = 0; !condition(); ++step) {
    if (step == most_steps) FAIL("the bridge never did what was awaited");
    bool has_run = false;
    boost::asio::post(bridge.io(), [&has_run] { has_run = true; });
    while (!has_run) bridge.run();
  }
}

void FakeQemu::run_a_while() {
  run_until([steps = 20]() mutable { return steps-- == 0; });
}

std::string FakeQemu::take_commands() {
  std::string text(MiB, '\0');
  text.resize(std::max<ssize_t>(::recv(qtest.get(), text.data(), text.size(), MSG_DONTWAIT), 0));
  return text;
}

void FakeQemu::say_on_qtest(const std::string& text) {
  REQUIRE(::send(qtest.get(), text.data(), text.size(), MSG_DONTWAIT) == std::ssize(text));
}

std::vector<std::uint8_t> FakeQemu::ram_at(std::uint32_t address, std::size_t size) const {
  std::vector<std::uint8_t> bytes(size);
  REQUIRE(::pread(ram.get(), bytes.data(), size, address) == std::ssize(bytes));
  return bytes;
}

}  // namespace hcasim::hosting::qemu::test
