#include "scenarios/engine/load/card_room.h"

#include "models/mthca/chip.h"

namespace hcasim::scenarios {
namespace {

struct Room {
  std::uint32_t sges;
  std::uint32_t read_sges;
  std::uint32_t cq_entries;
  std::uint8_t log_translations;
};

constexpr Room room_of(mthca::Chip chip) {
  const std::uint32_t sges = mthca::limits_of(chip).max_sges;
  return {sges, sges, mthca::max_cqes, mthca::log_translations};
}

// A test holds the queues' limits to what each driver reports.
Room room_of(presets::Family family) {
  switch (family) {
    case presets::Family::tavor: return room_of(mthca::Chip::tavor);
    case presets::Family::arbel: return room_of(mthca::Chip::arbel);
    case presets::Family::i40iw:
      return {.sges = 3, .read_sges = 1, .cq_entries = 1'048'574, .log_translations = 24};
    case presets::Family::mlx4: break;
  }
  return {.sges = 32, .read_sges = 30, .cq_entries = 4'194'303, .log_translations = 28};
}

}  // namespace

verbs::DeviceAttributes queue_limits(const presets::Preset& card) {
  const Room room = room_of(card.family);
  verbs::DeviceAttributes device;
  if (card.abilities.is_iwarp()) device.transport = verbs::Transport::iwarp;
  device.max_qp_wr = card.abilities.max_queue_depth;
  device.max_sge = room.sges;
  device.max_sge_rd = room.read_sges;
  device.max_cqe = room.cq_entries;
  return device;
}

// A 64th is left for the driver's own queues, and for what a provider adds to a ring.
std::uint64_t max_mapped_pages(const presets::Preset& card) {
  const std::uint64_t table = std::uint64_t{1} << room_of(card.family).log_translations;
  return table - table / 64;
}

// InfiniBand's has a region for the MADs that it sends, and one for those it receives.
std::uint32_t max_workload_keys(const presets::Preset& card) {
  return card.abilities.max_keys - (card.abilities.is_iwarp() ? 0 : 2);
}

}  // namespace hcasim::scenarios
