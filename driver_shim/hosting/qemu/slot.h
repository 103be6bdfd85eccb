#pragma once

#include <cstdint>
#include <optional>

#include "driver_shim/hosting/qemu/guest_memory.h"
#include "driver_shim/hosting/qemu/guest_pacer.h"
#include "driver_shim/hosting/qemu/proxy_link.h"
#include "driver_shim/hosting/qemu/qtest_link.h"
#include "models/external/pci_device.h"

namespace hcasim::hosting::qemu {

// What all the slots of one guest share.
struct Backplane {
  sim::Simulation& simulation;
  boost::asio::io_context& io;
  QtestLink& qtest;
  GuestPacer& pacer;
};

// A slot of the guest's root bus, with its card. It carries out the proxy device's requests.
class Slot final : private external::PciMachine {
 public:
  Slot(const Backplane& backplane, std::uint32_t number, Descriptor socket,
       const presets::NodeConfig& config, fabric::Port& port);

  external::Card& card() { return device_.card(); }
  host::Memory& memory() { return memory_; }

  // Lets the guest go on, if it is waiting here and its answer is known.
  void answer();

 private:
  void serve(const ProxyMessage& message);
  void access_config(proxy::Command command, const proxy::ConfigAccess& access);
  void access_bar(proxy::Command command, const proxy::BarAccess& access);

  void read(host::BusAddress address, Bytes into) override { memory_.read(address, into); }
  void write(host::BusAddress address, ConstBytes from) override { memory_.write(address, from); }
  void send_message(const mlx4::MsixMessage& message) override;
  void set_interrupt_line(bool asserted) override;

  Backplane backplane_;
  std::uint32_t number_;
  GuestMemory memory_;
  external::PciDevice device_;
  ProxyLink link_;
  std::optional<std::uint64_t> answer_;
};

}  // namespace hcasim::hosting::qemu
