#include "driver_shim/hosting/sysfs/text.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <span>

namespace hcasim::hosting::sysfs {
namespace {

std::string numbered(unsigned number, std::span<const char* const> names) {
  return fmt::format("{}: {}", number, number < names.size() ? names[number] : "<unknown>");
}

// Widths and speeds are one bit each.
std::string rate_text(const verbs::PortAttributes& port) {
  struct Speed {
    const char* name;
    double gigabits;
  };
  static constexpr std::array lanes_by_bit{1, 4, 8, 12, 2};
  static constexpr auto speeds_by_bit = std::to_array<Speed>({{"SDR", 2.5},
                                                              {"DDR", 5},
                                                              {"QDR", 10},
                                                              {"FDR10", 10},
                                                              {"FDR", 14},
                                                              {"EDR", 25},
                                                              {"HDR", 50},
                                                              {"NDR", 100}});
  const auto entry = [](const auto& table, std::uint8_t bit) {
    const auto index = static_cast<std::size_t>(std::countr_zero(bit));
    return table.at(index < table.size() ? index : 0);
  };
  const int lanes = entry(lanes_by_bit, port.active_width);
  const Speed speed = entry(speeds_by_bit, port.active_speed);
  return fmt::format("{:g} Gb/sec ({}X {})", lanes * speed.gigabits, lanes, speed.name);
}

}  // namespace

std::string guid_text(std::uint64_t guid) {
  return fmt::format("{:04x}:{:04x}:{:04x}:{:04x}", guid >> 48, guid >> 32 & 0xffff,
                     guid >> 16 & 0xffff, guid & 0xffff);
}

std::string firmware_text(std::uint64_t version) {
  return fmt::format("{}.{}.{}", version >> 32, version >> 16 & 0xffff, version & 0xffff);
}

std::string modalias(std::uint16_t vendor, std::uint32_t device, std::uint32_t pci_class) {
  return fmt::format("pci:v{0:08X}d{1:08X}sv{0:08X}sd{1:08X}bc{2:02X}sc{3:02X}i{4:02X}", vendor,
                     device, pci_class >> 16, pci_class >> 8 & 0xff, pci_class & 0xff);
}

std::map<std::string, std::string> port_files(const verbs::PortAttributes& port) {
  static constexpr std::array states{"NOP", "DOWN", "INIT", "ARMED", "ACTIVE"};
  static constexpr std::array physical_states{
      "<unknown>",         "Sleep",   "Polling", "Disabled", "PortConfigurationTraining", "LinkUp",
      "LinkErrorRecovery", "Phy Test"};
  return {{"state", numbered(raw(port.state), states)},
          {"phys_state", numbered(port.physical_state, physical_states)},
          {"rate", rate_text(port)},
          {"lid", fmt::format("{:#x}", raw(port.lid))},
          {"lid_mask_count", std::to_string(port.lmc)},
          {"sm_lid", fmt::format("{:#x}", raw(port.sm_lid))},
          {"sm_sl", std::to_string(port.sm_service_level)},
          {"cap_mask", fmt::format("{:#010x}", port.capability_flags)}};
}

}  // namespace hcasim::hosting::sysfs
