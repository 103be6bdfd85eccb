#pragma once

#include <cstdint>
#include <optional>

#include "models/mlx4/layouts/registers.h"
#include "scenarios/embed/tlm/card.h"

// Where the BARs lie on a card's register socket.
namespace hcasim::embed {

static_assert(Card::bar0_size == mlx4::control_bar_bytes && Card::bar2_size == mlx4::uar_bar_bytes);
static_assert(Card::clear_interrupt == Card::bar0_offset + mlx4::clear_interrupt_offset);

inline constexpr std::uint32_t register_bytes = 4;

struct BarPlace {
  std::uint32_t bar;
  std::uint64_t offset;
  std::uint64_t room;  // to the end of the BAR
};

constexpr std::optional<BarPlace> place_of(std::uint64_t address) {
  if (const std::uint64_t offset = address - Card::bar0_offset; offset < Card::bar0_size) {
    return BarPlace{mlx4::control_bar, offset, Card::bar0_size - offset};
  }
  if (const std::uint64_t offset = address - Card::bar2_offset; offset < Card::bar2_size) {
    return BarPlace{mlx4::uar_bar, offset, Card::bar2_size - offset};
  }
  return std::nullopt;
}

constexpr std::uint64_t address_of(std::uint32_t bar, std::uint64_t offset) {
  return (bar == mlx4::control_bar ? Card::bar0_offset : Card::bar2_offset) + offset;
}

}  // namespace hcasim::embed
