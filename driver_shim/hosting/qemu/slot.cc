#include "driver_shim/hosting/qemu/slot.h"

#include <fmt/format.h>

#include "driver_shim/hosting/plain_bytes.h"
#include "driver_shim/hosting/qemu/protocol_error.h"

namespace hcasim::hosting::qemu {
namespace {

// Where an x86 machine takes a write for an interrupt.
constexpr std::uint64_t apic_window = 0xfee0'0000;
constexpr std::uint64_t apic_window_bytes = MiB;

// The q35 machine spreads its slots' INTA over PIRQ E to H.
constexpr std::uint32_t ioapic_input_of(std::uint32_t slot) { return 20 + slot % 4; }

void check_size(std::string_view space, std::uint32_t size, std::size_t most) {
  if (size != 0 && size <= most) return;
  throw ProtocolError{fmt::format("QEMU's proxy device made a {} access of {} bytes", space, size)};
}

}  // namespace

Slot::Slot(const Backplane& backplane, std::uint32_t number, Descriptor socket,
           const presets::NodeConfig& config, fabric::Port& port)
    : backplane_{backplane},
      number_{number},
      device_{backplane.simulation, config, port, *this},
      link_{backplane.io, std::move(socket),
            [this](const ProxyMessage& message) { serve(message); }} {}

void Slot::serve(const ProxyMessage& message) {
  backplane_.pacer.end_idling(GuestPacer::WallClock::now());
  switch (message.command) {
    case proxy::Command::config_write:
    case proxy::Command::config_read:
      return access_config(message.command, from_bytes<proxy::ConfigAccess>(message.payload));
    case proxy::Command::bar_write:
    case proxy::Command::bar_read:
      return access_bar(message.command, from_bytes<proxy::BarAccess>(message.payload));
    case proxy::Command::reset:
      device_.reset();
      answer_ = 0;
      return;
    case proxy::Command::memory_map:
      memory_.remap(from_bytes<proxy::MemoryMap>(message.payload), message.descriptors);
      return link_.await_message();
    case proxy::Command::interrupt_descriptors:
    case proxy::Command::reply: return link_.await_message();
  }
}

void Slot::access_config(proxy::Command command, const proxy::ConfigAccess& access) {
  check_size("configuration", access.length, sizeof access.value);
  if (command == proxy::Command::config_read) {
    answer_ = device_.read_config(access.offset, access.length);
    return;
  }
  device_.write_config(access.offset, access.length, access.value);
  answer_ = 0;
}

// Guest and host are both little-endian, so a value's first bytes are those on the bus.
void Slot::access_bar(proxy::Command command, const proxy::BarAccess& access) {
  check_size("BAR", access.size, sizeof access.value);
  if (command == proxy::Command::bar_read) {
    device_.read_bar(access.address, access.size,
                     [this](ConstBytes bytes) { answer_ = from_bytes<std::uint64_t>(bytes); });
    return;
  }
  backplane_.pacer.on_store();
  device_.write_bar(access.address, bytes_of(access.value).first(access.size));
  answer_ = 0;
}

void Slot::answer() {
  if (answer_) link_.reply(*std::exchange(answer_, std::nullopt));
}

// Any other address gets plain DMA. Through qtest it could reach a proxy device, and QEMU would
// then take that device's lock and its own in the wrong order.
void Slot::send_message(const mlx4::MsixMessage& message) {
  if (raw(message.address) - apic_window < apic_window_bytes) {
    backplane_.qtest.write_word(raw(message.address), message.data);
  } else {
    memory_.write(message.address, bytes_of(message.data));
  }
}

void Slot::set_interrupt_line(bool asserted) {
  backplane_.qtest.set_ioapic_input(ioapic_input_of(number_), asserted);
}

}  // namespace hcasim::hosting::qemu
