#pragma once

#include <cstdint>

// The two InfiniHost chips, and their limits as ibv_devinfo reports them.
namespace hcasim::mthca {

// Tavor keeps its tables in memory of its own, and hears of all work by doorbell. Arbel, in its
// native "mem-free" mode, keeps them in the host's and reads doorbell records there.
enum class Chip : std::uint8_t { tavor, arbel };

struct Limits {
  std::uint16_t pci_device;
  std::uint32_t max_wqes;  // in one queue
  std::uint32_t max_wqe_bytes;
  std::uint32_t max_sges;
  std::uint32_t max_srq_sges;
};

constexpr Limits limits_of(Chip chip) {
  return chip == Chip::tavor ? Limits{0x5a44, 65'535, 1008, 59, 31}
                             : Limits{0x6282, 16'384, 496, 27, 27};
}

// A table's first entries are the firmware's.
struct TableSize {
  std::uint32_t entries;
  std::uint32_t reserved;

  constexpr std::uint32_t usable() const { return entries - reserved; }
};

inline constexpr TableSize qp_table{65'536, 1024};
inline constexpr TableSize cq_table{65'536, 128};
inline constexpr TableSize srq_table{1024, 64};
inline constexpr TableSize key_table{131'072, 16};
inline constexpr TableSize pd_table{32'768, 4};
inline constexpr TableSize uar_table{2048, 2};
inline constexpr std::uint8_t log_translations = 23;

// Each mapping takes the next tag, and none may come round again.
inline constexpr std::uint32_t max_fmr_maps = UINT32_MAX / key_table.entries;
inline constexpr std::uint32_t max_cqes = 131'071;
inline constexpr std::uint32_t max_mtu = 2048;
inline constexpr std::uint32_t max_message_bytes = 0x8000'0000;
inline constexpr std::uint32_t max_groups = 8192;
inline constexpr std::uint32_t max_group_members = 56;

}  // namespace hcasim::mthca
