#include "scenarios/engine/load/card_room.h"

#include <bit>

#include "driver_shim/i40iw/driver/pble_pool.h"
#include "driver_shim/i40iw/geometry.h"
#include "driver_shim/mlx4/driver/limits.h"
#include "models/hca/key_entry.h"
#include "models/i40iw/host_tables.h"
#include "models/i40iw/layouts/wqe.h"
#include "models/mellanox/segments.h"
#include "models/mlx4/capabilities.h"
#include "models/mthca/chip.h"

namespace hcasim::scenarios {
namespace {

struct Room {
  std::uint32_t sges;
  std::uint32_t read_sges;
  std::uint32_t cq_entries;
  std::uint32_t translations;
};

constexpr Room room_of(mthca::Chip chip) {
  const std::uint32_t sges = mthca::limits_of(chip).max_sges;
  return {sges, sges, mthca::max_cqes, 1U << mthca::log_translations};
}

constexpr Room mlx4_room{.sges = mlx4::max_receive_wqe_bytes / mellanox::DataSegment::size,
                         .read_sges = mlx4::driver::max_read_sges,
                         .cq_entries = (1U << mlx4::log_max_cqes) - 1,
                         .translations = 1U << mlx4::driver::log_mtts};

constexpr Room i40iw_room{.sges = i40iw::max_fragments,
                          .read_sges = 1,  // an RDMAP read request names one sink
                          .cq_entries = i40iw::max_cq_entries - 1,
                          .translations = i40iw::HostTables::pble_entries};

// A test holds the queues' limits to what each driver reports.
Room room_of(presets::Family family) {
  switch (family) {
    case presets::Family::tavor: return room_of(mthca::Chip::tavor);
    case presets::Family::arbel: return room_of(mthca::Chip::arbel);
    case presets::Family::i40iw: return i40iw_room;
    case presets::Family::mlx4: break;
  }
  return mlx4_room;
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
  const std::uint64_t table = room_of(card.family).translations;
  return table - table / 64;
}

TranslationBudget::TranslationBudget(const presets::Preset& card)
    : size_{room_of(card.family).translations},
      has_two_levels_{card.family == presets::Family::i40iw} {}

bool TranslationBudget::take(std::uint64_t pages) {
  std::uint64_t entries = std::bit_ceil(pages);
  if (has_two_levels_ &&
      (pages > i40iw::driver::PblePool::max_flat_pages || taken_ + entries > size_)) {
    const std::uint64_t leaves = divide_up(pages, hca::PageList::leaf_entries);
    entries = std::bit_ceil(leaves) + leaves * hca::PageList::leaf_entries;
  }
  taken_ += entries;
  // On the other cards, the firmware and the driver always hold some.
  return has_two_levels_ ? taken_ <= size_ : taken_ < size_;
}

// InfiniBand's has a region for the MADs that it sends, and one for those it receives.
std::uint32_t max_workload_keys(const presets::Preset& card) {
  return card.abilities.max_keys - (card.abilities.is_iwarp() ? 0 : 2);
}

}  // namespace hcasim::scenarios
