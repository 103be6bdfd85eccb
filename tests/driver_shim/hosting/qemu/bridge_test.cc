#include <fcntl.h>
#include <fmt/format.h>

#include <catch2/catch.hpp>
#include <filesystem>

#include "driver_shim/hosting/plain_bytes.h"
#include "tests/driver_shim/hosting/qemu/fake_qemu.h"

namespace hcasim::hosting::qemu::test {
namespace {

using Catch::Contains;
using ByteList = std::vector<std::uint8_t>;

const Words read_identity = message(3, {0, 0, 4});
constexpr std::uint64_t identity = 0x1003'15b3;

std::ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator{"/proc/self/fd"}, {});
}

TEST_CASE_METHOD(FakeQemu, "QEMU's arguments name the descriptors that it must inherit") {
  const std::vector<int> ends = bridge.descriptors();
  CHECK(fmt::to_string(fmt::join(bridge.arguments(), " ")) ==
        fmt::format("-chardev socket,id=qtest,fd={} "
                    "-object qtest,id=interrupts,chardev=qtest,log=none "
                    "-device x-pci-proxy-dev,id=card10,addr=0x10,fd={} "
                    "-device x-pci-proxy-dev,id=card11,addr=0x11,fd={}",
                    ends[0], ends[1], ends[2]));
  for (const int end : ends) CHECK(::fcntl(end, F_GETFD) == FD_CLOEXEC);
  bridge.on_started();
  for (const int end : ends) CHECK(::fcntl(end, F_GETFD) == -1);
}

TEST_CASE_METHOD(FakeQemu, "each card answers on its own socket, and is reset alone") {
  constexpr std::uint32_t ownership = control + 0x8069c;
  for (const std::size_t card : {0, 1}) {
    CHECK(ask(card, read_identity) == identity);
    enable(card);
    CHECK(load(card, ownership) == 0);
  }
  ask(0, message(7));
  CHECK(load(0, ownership, 8) == ~std::uint64_t{0});
  enable(0);
  CHECK(load(0, ownership) == 0);
  CHECK(load(1, ownership) == 0x0100'0000);
}

TEST_CASE_METHOD(FakeQemu, "the work that a store starts is done before the guest goes on") {
  enable(0);
  store(0, control + 0x80690, 0x0010'0000);                // the output mailbox is at 0x1000
  store(0, control + 0x80698, 0x0400'a000);                // QUERY_FW
  CHECK(ram_at(0x1002, 4) == ByteList{0, 2, 0x13, 0x88});  // version 2.x.5000
  CHECK(simulation.scheduler.is_settled());
  CHECK((load(0, control + 0x80698) & 0x80ff) == 0);
}

TEST_CASE_METHOD(FakeQemu, "work that never ends does not hold the guest") {
  enable(0);
  const sim::Thread busy{simulation.scheduler, "endless work", [] {
                           while (true) sim::sleep_for(std::chrono::microseconds{100});
                         }};
  store(0, control + 0x7c008, 0x4022);
  CHECK(load(0, control + 0x7c008) == 0x4022);
  CHECK(load(0, control + 0x8069c) == 0);
}

TEST_CASE_METHOD(FakeQemu, "a message may come a byte at a time, while the other card is served") {
  for (const std::uint32_t word : read_identity) {
    for (const std::uint8_t byte : bytes_of(word)) {
      CHECK(ask(1, read_identity) == identity);
      send_bytes(0, bytes_of(byte));
    }
  }
  CHECK(await_reply(0) == identity);
}

TEST_CASE_METHOD(FakeQemu, "messages that get no reply may come in a row, and leak nothing") {
  ask(0, read_identity);
  const std::ptrdiff_t before = open_descriptors();
  send(0, message(0, Words(48)));
  send(0, message(6), {ram.get(), ram.get()});
  for (std::uint32_t n = 1; n <= 20; ++n) send(0, memory_map(n << 20, 0x1000, 0x3000), {ram.get()});
  CHECK(ask(0, read_identity) == identity);
  CHECK(open_descriptors() == before);
  bridge.memory().write(host::BusAddress{20 << 20}, ByteList{7});
  bridge.memory().write(host::BusAddress{19 << 20}, ByteList{8});
  CHECK(ram_at(0x3000, 1) == ByteList{7});
}

TEST_CASE_METHOD(FakeQemu, "an MSI-X message goes through qtest only if it is for the APIC") {
  enable(0);
  enable_msix(0, 0xfee0'1004, 0x4022);
  raise_event(0);
  CHECK(take_commands() == "writel 0xfee01004 0x4022\n");
  CHECK(ram_at(0x2001, 1) == ByteList{0x0a});  // the EQE

  for (const std::uint32_t address : {control, 0x5000U}) {
    enable_msix(0, address, 0x4022);
    raise_event(0);
  }
  CHECK(take_commands().empty());
  CHECK(ram_at(0x5000, 4) == ByteList{0x22, 0x40, 0, 0});
}

TEST_CASE_METHOD(FakeQemu, "INTA is the slot's input of the IOAPIC") {
  enable(1);
  raise_event(1);
  store(1, control + 0xf005c, 0x0100'0000);
  CHECK(take_commands() ==
        "set_irq_in /machine/q35/ioapic unnamed-gpio-in 21 1\n"
        "set_irq_in /machine/q35/ioapic unnamed-gpio-in 21 0\n");
}

TEST_CASE_METHOD(FakeQemu, "while QEMU takes no interrupts they wait, and MMIO goes on") {
  constexpr int more_than_a_socket_holds = 1500;
  enable(0);
  enable_msix(0, 0xfee0'0000, 1);
  std::string expected;
  for (int n = 0; n < more_than_a_socket_holds; ++n) {
    raise_event(0);
    expected += "writel 0xfee00000 0x1\n";
  }
  CHECK(load(0, control + 0x7c008) == 1);

  std::string commands = take_commands();
  CHECK(commands.size() < expected.size());
  run_until([&] { return (commands += take_commands()).size() >= expected.size(); });
  CHECK(commands == expected);
}

TEST_CASE_METHOD(FakeQemu, "qtest's replies are read, and a refusal is an error") {
  for (int n = 0; n < 400; ++n) {
    say_on_qtest(n % 2 == 0 ? "OK\nO" : "K\n");
    run_a_while();
  }
  SECTION("a refusal") {
    say_on_qtest("FAIL Unknown device\n");
    CHECK_THROWS_WITH(run_a_while(), Contains("qtest said 'FAIL Unknown device'"));
  }
  SECTION("a line with no end") {
    say_on_qtest(std::string(1000, 'x'));
    CHECK_THROWS_AS(run_a_while(), ProtocolError);
  }
}

TEST_CASE_METHOD(FakeQemu, "a malformed message is an error that names the cause") {
  const auto [words, descriptors, cause] = GENERATE(table<Words, std::size_t, std::string>({
      {message(8), 0, "unknown request 8"},
      {message(0xffff'ffff), 0, "unknown request -1"},
      {message(1, {0, 0}), 0, "unknown request 1"},
      {message(3, {0, 0}), 0, "request 3 with 8 bytes, and not 12"},
      {{4, 0, 24, 1}, 0, "request 4 with 4294967320 bytes"},
      {message(3, {0, 0, 0}), 0, "configuration access of 0 bytes"},
      {message(2, {0, 0, 5}), 0, "configuration access of 5 bytes"},
      {message(4, {0, 0, 0, 0, 9, 1}), 0, "BAR access of 9 bytes"},
      {message(6), 9, "more descriptors"},
      {memory_map(0, 0x11000), 1, "its file is too short"},
      {memory_map(0, 0x1000, 0x10000), 1, "its file is too short"},
      {memory_map(0, 0), 1, "cannot map 0x0 bytes"},
  }));
  send(0, words, std::vector<int>(descriptors, ram.get()));
  CHECK_THROWS_WITH(run_a_while(), Contains(cause));
}

TEST_CASE_METHOD(FakeQemu, "a message that is cut off is an error") {
  const std::size_t words = GENERATE(1, 4, 6);
  bridge.on_started();
  send(0, {read_identity.begin(), read_identity.begin() + static_cast<std::ptrdiff_t>(words)});
  proxies.clear();
  CHECK_THROWS_WITH(run_a_while(), Contains(fmt::format("hung up {} bytes into", 4 * words)));
}

TEST_CASE_METHOD(FakeQemu, "a peer that reads no replies is an error") {
  const auto ask_without_listening = [&] {
    for (int n = 0; n < 100'000; ++n) {
      send(0, read_identity);
      run_a_while();
    }
  };
  CHECK_THROWS_WITH(ask_without_listening(), Contains("reads no replies"));
}

TEST_CASE_METHOD(FakeQemu, "QEMU may go while a reply and an interrupt are due") {
  bridge.on_started();
  enable(0);
  send(0, read_identity);
  proxies.clear();
  qtest = {};
  raise_event(0);
  CHECK_NOTHROW(run_a_while());
}

}  // namespace
}  // namespace hcasim::hosting::qemu::test
