#include "models/mlx4/config_space.h"

#include <linux/pci_regs.h>

#include <algorithm>
#include <bit>

#include "models/mlx4/layouts/registers.h"
#include "models/mlx4/msix_table.h"
#include "sim/invariant.h"

namespace hcasim::mlx4 {
namespace {

constexpr std::uint16_t pci_vendor = 0x15b3;
constexpr std::uint16_t pci_device = 0x1003;
constexpr std::uint16_t network_controller_class = 0x0280;

// The list of capabilities, in order.
constexpr std::uint32_t power_capability = 0x40;
constexpr std::uint32_t express_capability = 0x60;
constexpr std::uint32_t msix_capability = 0x9c;

constexpr std::uint32_t power_d0 = 0;
constexpr std::uint32_t power_d3_hot = 3;

struct MemoryBar {
  constexpr std::uint32_t offset() const { return PCI_BASE_ADDRESS_0 + 4 * number; }
  constexpr std::uint64_t address_mask() const { return ~(bytes - 1); }

  std::uint32_t number;
  std::uint64_t bytes;
  std::uint32_t flags;
};

constexpr std::array memory_bars{
    MemoryBar{control_bar, control_bar_bytes, PCI_BASE_ADDRESS_MEM_TYPE_64},
    MemoryBar{uar_bar, uar_bar_bytes, PCI_BASE_ADDRESS_MEM_TYPE_64 | PCI_BASE_ADDRESS_MEM_PREFETCH},
};

// 128 bytes are 0, 256 are 1, and so on up to 4,096.
std::uint32_t tlp_size_code(std::uint32_t bytes) {
  return std::bit_width(std::clamp(bytes, 128U, 4096U) / 256);
}

}  // namespace

ConfigSpace::ConfigSpace(const host::PcieConfig& link) {
  define_header();
  define_power_management();
  define_express(link);
  define_msix();
  reset();
}

void ConfigSpace::define(std::uint32_t offset, std::uint32_t length, std::uint64_t value,
                         std::uint64_t writable) {
  for (std::uint32_t n = 0; n < length; ++n) {
    power_on_.at(offset + n) = static_cast<std::uint8_t>(value >> (8 * n));
    writable_.at(offset + n) = static_cast<std::uint8_t>(writable >> (8 * n));
  }
}

void ConfigSpace::define_header() {
  define(PCI_VENDOR_ID, 2, pci_vendor);
  define(PCI_DEVICE_ID, 2, pci_device);
  define(PCI_COMMAND, 2, 0,
         PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_PARITY | PCI_COMMAND_SERR |
             PCI_COMMAND_INTX_DISABLE);
  define(PCI_STATUS, 2, PCI_STATUS_CAP_LIST);
  define(PCI_CLASS_DEVICE, 2, network_controller_class);
  define(PCI_CACHE_LINE_SIZE, 1, 0, 0xff);
  for (const MemoryBar& bar : memory_bars) define(bar.offset(), 8, bar.flags, bar.address_mask());
  define(PCI_SUBSYSTEM_VENDOR_ID, 2, pci_vendor);
  define(PCI_CAPABILITY_LIST, 1, power_capability);
  define(PCI_INTERRUPT_LINE, 1, 0, 0xff);
  define(PCI_INTERRUPT_PIN, 1, 1);  // INTA
}

void ConfigSpace::define_power_management() {
  constexpr std::uint32_t at = power_capability;
  constexpr std::uint32_t version = 3;
  define(at + PCI_CAP_LIST_ID, 1, PCI_CAP_ID_PM);
  define(at + PCI_CAP_LIST_NEXT, 1, express_capability);
  define(at + PCI_PM_PMC, 2, version);
  define(at + PCI_PM_CTRL, 2, PCI_PM_CTRL_NO_SOFT_RESET, PCI_PM_CTRL_STATE_MASK);
}

void ConfigSpace::define_express(const host::PcieConfig& link) {
  constexpr std::uint32_t at = express_capability;
  constexpr std::uint32_t version = 2;
  const std::uint32_t speed_and_width = link.generation | link.lanes << PCI_EXP_LNKSTA_NLW_SHIFT;
  const std::uint32_t speeds = ((1U << link.generation) - 1) * PCI_EXP_LNKCAP2_SLS_2_5GB;
  define(at + PCI_CAP_LIST_ID, 1, PCI_CAP_ID_EXP);
  define(at + PCI_CAP_LIST_NEXT, 1, msix_capability);
  define(at + PCI_EXP_FLAGS, 2, version | PCI_EXP_TYPE_ENDPOINT << 4);
  define(at + PCI_EXP_DEVCAP, 4,
         tlp_size_code(link.max_payload_bytes) | PCI_EXP_DEVCAP_RBER | PCI_EXP_DEVCAP_FLR);
  define(at + PCI_EXP_DEVCTL, 2, PCI_EXP_DEVCTL_READRQ_512B,
         PCI_EXP_DEVCTL_CERE | PCI_EXP_DEVCTL_NFERE | PCI_EXP_DEVCTL_FERE | PCI_EXP_DEVCTL_URRE |
             PCI_EXP_DEVCTL_PAYLOAD | PCI_EXP_DEVCTL_READRQ);
  define(at + PCI_EXP_LNKCAP, 4, speed_and_width);
  define(at + PCI_EXP_LNKCTL, 2, 0,
         PCI_EXP_LNKCTL_ASPMC | PCI_EXP_LNKCTL_RCB | PCI_EXP_LNKCTL_CCC | PCI_EXP_LNKCTL_ES);
  define(at + PCI_EXP_LNKSTA, 2, speed_and_width);
  define(at + PCI_EXP_LNKCAP2, 4, speeds);
  define(at + PCI_EXP_LNKCTL2, 2, link.generation);
}

void ConfigSpace::define_msix() {
  constexpr std::uint32_t at = msix_capability;
  define(at + PCI_CAP_LIST_ID, 1, PCI_CAP_ID_MSIX);
  define(at + PCI_MSIX_FLAGS, 2, MsixTable::vectors - 1,
         PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL);
  define(at + PCI_MSIX_TABLE, 4, MsixTable::entries_offset | control_bar);
  define(at + PCI_MSIX_PBA, 4, MsixTable::pending_offset | control_bar);
}

std::uint32_t ConfigSpace::read(std::uint32_t offset, std::uint32_t length) const {
  invariant(length <= 4, "a configuration access is at most a word");
  std::uint32_t value = 0;
  for (std::uint64_t n = 0; n < length && offset + n < size; ++n) {
    value |= std::uint32_t{bytes_[offset + n]} << (8 * n);
  }
  return value;
}

ConfigSpace::Effect ConfigSpace::write(std::uint32_t offset, std::uint32_t length,
                                       std::uint32_t value) {
  invariant(length <= 4, "a configuration access is at most a word");
  constexpr std::uint32_t power_byte = power_capability + PCI_PM_CTRL;
  constexpr std::uint32_t reset_byte = express_capability + PCI_EXP_DEVCTL + 1;
  const std::uint8_t power_before = bytes_[power_byte];

  Effect effect = Effect::none;
  for (std::uint64_t n = 0; n < length && offset + n < size; ++n) {
    const std::size_t at = offset + n;
    const auto byte = static_cast<std::uint8_t>(value >> (8 * n));
    bytes_[at] = (bytes_[at] & ~writable_[at]) | (byte & writable_[at]);
    if (at == reset_byte && (byte & PCI_EXP_DEVCTL_BCR_FLR >> 8) != 0) {
      effect = Effect::function_level_reset;
    }
  }
  // The card lacks D1 and D2, so a request for one is dropped.
  if (power_state() != power_d0 && power_state() != power_d3_hot) bytes_[power_byte] = power_before;
  return effect;
}

std::optional<BarPlace> ConfigSpace::decode(std::uint64_t address, std::uint32_t length) const {
  if (!has(PCI_COMMAND, PCI_COMMAND_MEMORY) || power_state() != power_d0) return std::nullopt;
  for (const MemoryBar& bar : memory_bars) {
    const std::uint64_t base =
        std::uint64_t{read(bar.offset() + 4, 4)} << 32 | read(bar.offset(), 4);
    const std::uint64_t offset = address - (base & bar.address_mask());
    if (offset < bar.bytes && length <= bar.bytes - offset) return BarPlace{bar.number, offset};
  }
  return std::nullopt;
}

bool ConfigSpace::is_bus_master() const {
  return has(PCI_COMMAND, PCI_COMMAND_MASTER) && power_state() == power_d0;
}

bool ConfigSpace::msix_enabled() const {
  return has(msix_capability + PCI_MSIX_FLAGS, PCI_MSIX_FLAGS_ENABLE);
}

bool ConfigSpace::msix_masked() const {
  return has(msix_capability + PCI_MSIX_FLAGS, PCI_MSIX_FLAGS_MASKALL);
}

bool ConfigSpace::intx_disabled() const { return has(PCI_COMMAND, PCI_COMMAND_INTX_DISABLE); }

void ConfigSpace::set_interrupt_status(bool pending) {
  bytes_[PCI_STATUS] = power_on_[PCI_STATUS] | (pending ? PCI_STATUS_INTERRUPT : 0);
}

std::uint32_t ConfigSpace::power_state() const {
  return read(power_capability + PCI_PM_CTRL, 1) & PCI_PM_CTRL_STATE_MASK;
}

}  // namespace hcasim::mlx4
