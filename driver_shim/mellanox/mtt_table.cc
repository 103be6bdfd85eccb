#include "driver_shim/mellanox/mtt_table.h"

#include <algorithm>
#include <array>
#include <bit>

namespace hcasim::mellanox {

MttTable::MttTable(std::uint8_t log_entries, std::uint8_t log_reserved) : runs_{log_entries} {
  invariant(runs_.allocate(log_reserved) == 0U, "the firmware's MTT entries come first");
}

Result<MttRun> MttTable::allocate(std::uint64_t entries) {
  const auto order = static_cast<std::uint8_t>(std::bit_width(entries - 1));
  const std::optional<std::uint32_t> first = runs_.allocate(order);
  if (!first) return Errno::enomem;
  const MttRun run{*first, order};
  const Errno backed = back(run);
  if (backed == Errno::ok) return run;
  free(run);
  return backed;
}

Result<MttRun> MttTable::allocate(std::span<const host::BusAddress> pages) {
  Result<MttRun> run = allocate(pages.size());
  if (run) write(*run, pages);
  return run;
}

void MttTable::write(MttRun run, std::span<const host::BusAddress> pages) {
  constexpr std::size_t burst_entries = 64;
  std::array<std::uint8_t, burst_entries * MttEntry::size> burst{};
  for (std::uint32_t done = 0; done < pages.size(); done += burst_entries) {
    const std::size_t count = std::min(pages.size() - done, burst_entries);
    Bytes room = burst;
    for (const host::BusAddress page : pages.subspan(done, count)) {
      room = MttEntry::of_page(raw(page)).store(room);
    }
    store(run.first + done, ConstBytes{burst}.first(count * MttEntry::size));
  }
}

}  // namespace hcasim::mellanox
