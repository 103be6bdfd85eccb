#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "driver_shim/hosting/qemu/bridge.h"
#include "driver_shim/hosting/server/descriptor.h"
#include "fabric/network.h"
#include "models/external/card.h"

namespace hcasim::hosting::qemu::test {

// A message in 32-bit words, which these tests write out with no use of the bridge's structures.
using Words = std::vector<std::uint32_t>;

Words message(std::uint32_t command, const Words& payload = {});
Words memory_map(std::uint32_t address, std::uint32_t size, std::uint32_t file_offset = 0);
Descriptor memory_file(std::size_t size);

// A bridge with two cards, and QEMU's ends of its sockets. All runs on the test's one thread, so a
// bridge that blocked would never return.
class FakeQemu {
 public:
  static constexpr std::uint32_t control = 0xfe80'0000;

  FakeQemu();

  void send(std::size_t card, const Words& words, const std::vector<int>& descriptors = {});
  void send_bytes(std::size_t card, ConstBytes bytes, const std::vector<int>& descriptors = {});
  std::uint64_t await_reply(std::size_t card);
  std::uint64_t ask(std::size_t card, const Words& request);

  void write_config(std::size_t card, std::uint32_t offset, std::uint32_t value);
  std::uint64_t load(std::size_t card, std::uint32_t address, std::uint32_t size = 4);
  void store(std::size_t card, std::uint32_t address, std::uint32_t value);
  // Gives it `ram` at address 0, places BAR 0, and lets it be a bus master.
  void enable(std::size_t card);
  // Unmasks vector 0.
  void enable_msix(std::size_t card, std::uint32_t address, std::uint32_t data);
  void raise_event(std::size_t card);

  void run_until(const std::function<bool()>& condition);
  // Until the bridge has dealt with all that has been sent.
  void run_a_while();
  // What has come on the qtest socket.
  std::string take_commands();
  void say_on_qtest(const std::string& text);
  std::vector<std::uint8_t> ram_at(std::uint32_t address, std::size_t size) const;

  sim::Simulation simulation;
  fabric::Network network;
  Bridge bridge;
  std::vector<external::Card*> cards;
  Descriptor qtest;
  std::vector<Descriptor> proxies;
  Descriptor ram = memory_file(0x10000);
};

}  // namespace hcasim::hosting::qemu::test
