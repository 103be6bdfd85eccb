#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "models/host/config.h"

namespace hcasim::mlx4 {

struct BarPlace {
  std::uint32_t bar = 0;
  std::uint64_t offset = 0;
};

// The card's PCI header, with its power management, PCI Express and MSI-X capabilities. The link's
// registers show the slot's parameters, and writing them changes no timing.
class ConfigSpace {
 public:
  static constexpr std::uint32_t size = 256;

  enum class Effect { none, function_level_reset };

  explicit ConfigSpace(const host::PcieConfig& link);

  // Of 1 to 4 bytes. Those past the end read as zero and ignore writes.
  std::uint32_t read(std::uint32_t offset, std::uint32_t length) const;
  [[nodiscard]] Effect write(std::uint32_t offset, std::uint32_t length, std::uint32_t value);
  void reset() { bytes_ = power_on_; }

  // Nothing, unless the card answers memory accesses and one BAR holds all of this one.
  std::optional<BarPlace> decode(std::uint64_t address, std::uint32_t length) const;

  bool is_bus_master() const;
  bool msix_enabled() const;
  bool msix_masked() const;
  bool intx_disabled() const;
  void set_interrupt_status(bool pending);

 private:
  using Image = std::array<std::uint8_t, size>;

  void define(std::uint32_t offset, std::uint32_t length, std::uint64_t value,
              std::uint64_t writable = 0);
  void define_header();
  void define_power_management();
  void define_express(const host::PcieConfig& link);
  void define_msix();

  bool has(std::uint32_t offset, std::uint32_t bits) const { return (read(offset, 2) & bits) != 0; }
  std::uint32_t power_state() const;

  Image power_on_{};
  Image writable_{};  // bit by bit
  Image bytes_{};
};

}  // namespace hcasim::mlx4
