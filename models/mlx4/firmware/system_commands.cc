#include "models/mlx4/firmware/system_commands.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4 {
namespace {

using Status = CommandStatus;

constexpr std::uint64_t icm_bytes_per_auxiliary_page = GiB;
// Linux makes room for 128 EQs at the end of ICM, and then maps 1,024 there.
constexpr std::uint64_t icm_grain_bytes = MiB;
// So that no entry of any table straddles two pages.
constexpr std::uint32_t table_alignment = qp_limits.entry_bytes;

struct Block {
  std::uint64_t icm_address;
  host::BusAddress memory;
  std::uint64_t length;
};

// Empty if the count is wrong, or a block is too large or not aligned to its size.
std::vector<Block> blocks_of(const Command& command) {
  if (command.in_modifier > mailbox_bytes / MapEntry::size) return {};
  std::vector<Block> blocks;
  for (std::size_t i = 0; i < command.in_modifier; ++i) {
    const auto entry = MapEntry::from(command.mailbox.subspan(i * MapEntry::size));
    const std::uint64_t pages = std::uint64_t{1} << entry.get<MapEntry::log_pages>();
    const std::uint64_t first_page = entry.get<MapEntry::bus_page>();
    if (pages > max_icm_bytes / icm_page_bytes || first_page % pages != 0) return {};
    blocks.push_back({.icm_address = entry.get<MapEntry::icm_address>(),
                      .memory = host::BusAddress{first_page * icm_page_bytes},
                      .length = pages * icm_page_bytes});
  }
  return blocks;
}

// The model keeps nothing in the firmware and auxiliary areas, so it only counts their pages.
Reply add_pages(const Command& command, std::uint64_t& pages) {
  const std::vector<Block> blocks = blocks_of(command);
  if (blocks.empty()) return {Status::bad_parameter};
  for (const Block& block : blocks) pages += block.length / icm_page_bytes;
  return {};
}

Status place_table(const Icm& icm, std::uint64_t base, std::uint8_t log_entries,
                   const TableLimits& limits, IcmTable& table) {
  if (log_entries > limits.log_max) return Status::exceeds_limit;
  table = {.base = base, .entries = 1U << log_entries, .limits = limits};
  const bool fits = base % table_alignment == 0 && icm.contains(base, table.bytes());
  return fits ? Status::ok : Status::bad_parameter;
}

// A driver that wants no multicast leaves the entry size at 0.
Status place_groups(const Icm& icm, const InitHca& settings, IcmTable& table) {
  const std::uint8_t log_bytes = settings.get<InitHca::log_group_entry_bytes>();
  if (log_bytes == 0) return Status::ok;
  const std::uint8_t log_entries = settings.get<InitHca::log_groups>();
  if (log_bytes < log_min_group_entry_bytes || log_bytes > log_max_group_entry_bytes ||
      settings.get<InitHca::log_hashed_groups>() > log_entries) {
    return Status::bad_parameter;
  }
  const TableLimits limits{.log_max = log_max_groups,
                           .entry_bytes = static_cast<std::uint16_t>(1U << log_bytes)};
  return place_table(icm, settings.get<InitHca::multicast_base>(), log_entries, limits, table);
}

Status place_tables(const Icm& icm, const InitHca& settings, IcmTables& tables) {
  const auto place = [&](TablePlace where, const TableLimits& limits, IcmTable& table) {
    return place_table(icm, base_of(where), log_entries_of(where), limits, table);
  };
  for (const Status status :
       {place(settings.get<InitHca::qpc>(), qp_limits, tables.qps),
        place(settings.get<InitHca::cqc>(), cq_limits, tables.cqs),
        place(settings.get<InitHca::eqc>(), eq_limits, tables.eqs),
        place(settings.get<InitHca::srqc>(), srq_limits, tables.srqs),
        place_groups(icm, settings, tables.groups),
        place_table(icm, settings.get<InitHca::mpt_base>(), settings.get<InitHca::log_mpts>(),
                    mpt_limits, tables.keys)}) {
    if (status != Status::ok) return status;
  }
  const std::uint64_t mtt_base = settings.get<InitHca::mtt_base>();
  if (mtt_base % table_alignment != 0 || mtt_base >= icm.size()) return Status::bad_parameter;
  tables.mtt_base = mtt_base;
  return Status::ok;
}

}  // namespace

SystemCommands::SystemCommands(const hca::Config& config, const fabric::Port& port, Icm& icm,
                               hca::Engine& engine)
    : device_{describe_device(config)},
      port_guid_{port_guid(port.lid())},
      clock_mhz_{static_cast<std::uint16_t>(config.clock_mhz)},
      icm_{icm},
      engine_{engine} {
  // Providers should take the paths that they take on a real card, which offers checksums. But the
  // model computes none, and on a managed fabric a kernel's IPoIB would rely on them.
  if (port.is_managed()) device_.set<QueryDevCap::ipoib_checksums>(false);
}

Reply SystemCommands::map_fa(const Command& command) { return add_pages(command, firmware_pages_); }

Reply SystemCommands::unmap_fa() {
  unmap_icm_aux();
  firmware_pages_ = 0;
  phase_ = BootPhase::powered;
  return {};
}

Reply SystemCommands::run_fw() {
  if (firmware_pages_ < firmware_pages) return {Status::bad_system_state};
  phase_ = BootPhase::running;
  return {};
}

Reply SystemCommands::mod_stat_cfg(const Command& command) const {
  if (command.opcode_modifier == query_static_config) {
    if (command.in_modifier >> 8 != only_port) return {Status::bad_parameter};
    StaticPortConfig port;
    port.set<StaticPortConfig::guid_high>(static_cast<std::uint32_t>(port_guid_ >> 32));
    port.set<StaticPortConfig::guid_low>(static_cast<std::uint32_t>(port_guid_));
    return reply_with(command, port);
  }
  if (command.opcode_modifier != 0) return {Status::bad_opcode};
  const auto given = StaticConfig::from(command.mailbox);
  const bool wants_larger_pages =
      given.get<StaticConfig::changes_page_size>() && given.get<StaticConfig::log_page_size>() != 0;
  return {wants_larger_pages ? Status::bad_parameter : Status::ok};
}

Reply SystemCommands::set_icm_size(const Command& command) {
  if (command.in_param == 0) return {Status::bad_parameter};
  if (command.in_param > max_icm_bytes) return {Status::exceeds_limit};
  icm_.resize(round_up(command.in_param, icm_grain_bytes));
  phase_ = BootPhase::sized;
  return {.value = auxiliary_pages_needed()};
}

Reply SystemCommands::map_icm_aux(const Command& command) {
  return add_pages(command, auxiliary_pages_);
}

// The auxiliary area is where a real card keeps its ICM map.
Reply SystemCommands::unmap_icm_aux() {
  auxiliary_pages_ = 0;
  icm_.unmap(0, icm_.size());
  return {};
}

Reply SystemCommands::map_icm(const Command& command) {
  if (auxiliary_pages_ < auxiliary_pages_needed()) return {Status::icm_error};
  const std::vector<Block> blocks = blocks_of(command);
  if (blocks.empty()) return {Status::bad_parameter};
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const Block& block = blocks[i];
    if (block.icm_address % icm_page_bytes != 0 ||
        !icm_.map(block.icm_address, block.length, block.memory)) {
      for (const Block& done : std::span{blocks}.first(i))
        icm_.unmap(done.icm_address, done.length);
      return {Status::bad_parameter};
    }
  }
  return {};
}

// Linux names a whole chunk even where it mapped less, so the range may run past the end.
Reply SystemCommands::unmap_icm(const Command& command) {
  const std::uint64_t address = command.in_param;
  if (address % icm_page_bytes != 0 || address >= icm_.size()) return {Status::bad_parameter};
  const std::uint64_t length = std::uint64_t{command.in_modifier} * icm_page_bytes;
  icm_.unmap(address, std::min(length, icm_.size() - address));
  engine_.drop_cached_tables();
  return {};
}

Reply SystemCommands::init_hca(const Command& command) {
  if (auxiliary_pages_ < auxiliary_pages_needed()) return {Status::icm_error};
  const auto settings = InitHca::from(command.mailbox);
  if (settings.get<InitHca::version>() != InitHca::current_version ||
      settings.get<InitHca::big_endian_host>() || settings.get<InitHca::log_uar_pages>() != 0) {
    return {Status::bad_parameter};
  }
  if (settings.get<InitHca::log_uars>() > std::countr_zero(uar_pages)) {
    return {Status::exceeds_limit};
  }
  IcmTables tables;
  if (const Status status = place_tables(icm_, settings, tables); status != Status::ok) {
    return {status};
  }
  icm_.set_tables(tables);
  icm_.groups().resize(1U << settings.get<InitHca::log_hashed_groups>(),
                       tables.groups.limits.entry_bytes);
  settings_ = settings;
  phase_ = BootPhase::open;
  return {};
}

Reply SystemCommands::query_hca(const Command& command) const {
  InitHca settings = settings_;
  settings.set<InitHca::clock_mhz>(clock_mhz_);
  return reply_with(command, settings);
}

void SystemCommands::close_hca() {
  engine_.reset();
  icm_.set_tables({});
  phase_ = BootPhase::sized;
}

std::uint64_t SystemCommands::auxiliary_pages_needed() const {
  return divide_up(icm_.size(), icm_bytes_per_auxiliary_page);
}

}  // namespace hcasim::mlx4
