#include "driver_shim/mlx4/driver/icm.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "driver_shim/mlx4/driver/limits.h"
#include "models/mlx4/layouts/mpt.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4::driver {
namespace {

constexpr std::uint8_t log_chunk_pages = 6;
constexpr std::uint32_t chunk_bytes = icm_page_bytes << log_chunk_pages;

// Linux's default profile, on a host with enough memory for any run.
constexpr std::uint8_t log_qps = 17;
constexpr std::uint8_t log_srqs = 16;
constexpr std::uint8_t log_cqs = 16;
constexpr std::uint8_t log_mpts = 19;
constexpr std::uint8_t log_groups = 13;
constexpr std::uint8_t log_group_entry_bytes = 10;
constexpr std::uint8_t log_cmpts = 26;  // four kinds of 2^24

MapEntry map_entry(std::uint64_t icm_address, host::BusAddress block, std::uint8_t log_pages) {
  MapEntry entry;
  entry.set<MapEntry::icm_address>(icm_address);
  entry.set<MapEntry::bus_page>(raw(block) / icm_page_bytes);
  entry.set<MapEntry::log_pages>(log_pages);
  return entry;
}

}  // namespace

Profile::Profile(const QueryDevCap& capabilities) {
  using Cap = QueryDevCap;
  const std::uint8_t qps = std::min(log_qps, capabilities.get<Cap::log_max_qps>());
  cmpt = {0, capabilities.get<Cap::cmpt_entry_bytes>(), log_cmpts};
  mtt = {0, capabilities.get<Cap::mtt_entry_bytes>(), log_mtts};
  rdmarc = {0, std::uint32_t{capabilities.get<Cap::rdmarc_entry_bytes>()} << log_reads_per_qp, qps};
  mpt = {0, capabilities.get<Cap::mpt_entry_bytes>(),
         std::min(log_mpts, capabilities.get<Cap::log_max_mpts>())};
  qpc = {0, capabilities.get<Cap::qpc_entry_bytes>(), qps};
  auxc = {0, capabilities.get<Cap::auxc_entry_bytes>(), qps};
  altc = {0, capabilities.get<Cap::altc_entry_bytes>(), qps};
  srqc = {0, capabilities.get<Cap::srqc_entry_bytes>(),
          std::min(log_srqs, capabilities.get<Cap::log_max_srqs>())};
  cqc = {0, capabilities.get<Cap::cqc_entry_bytes>(),
         std::min(log_cqs, capabilities.get<Cap::log_max_cqs>())};
  eqc = {0, capabilities.get<Cap::eqc_entry_bytes>(), capabilities.get<Cap::log_max_eqs>()};
  mgm = {0, 1U << log_group_entry_bytes, log_groups};

  // Largest first, so that each table is aligned to its size.
  std::array tables{&cmpt, &mtt, &rdmarc, &mpt, &qpc, &auxc, &altc, &srqc, &cqc, &eqc, &mgm};
  std::ranges::stable_sort(tables, std::ranges::greater{}, &IcmTable::bytes);
  for (IcmTable* table : tables) {
    table->base = bytes;
    bytes += round_up(table->bytes(), chunk_bytes);
  }
}

InitHca Profile::init_hca() const {
  InitHca init;
  init.set<InitHca::version>(InitHca::current_version);
  init.set<InitHca::check_ud_port>(true);
  init.set<InitHca::qpc>(table_place(qpc.base, qpc.log_entries));
  init.set<InitHca::srqc>(table_place(srqc.base, srqc.log_entries));
  init.set<InitHca::cqc>(table_place(cqc.base, cqc.log_entries));
  init.set<InitHca::eqc>(table_place(eqc.base, eqc.log_entries));
  init.set<InitHca::rdmarc>(table_place(rdmarc.base, log_reads_per_qp));
  init.set<InitHca::altc_base>(altc.base);
  init.set<InitHca::auxc_base>(auxc.base);
  init.set<InitHca::multicast_base>(mgm.base);
  init.set<InitHca::log_group_entry_bytes>(log_group_entry_bytes);
  init.set<InitHca::log_hashed_groups>(log_groups - 1);
  init.set<InitHca::log_groups>(log_groups);
  init.set<InitHca::mpt_base>(mpt.base);
  init.set<InitHca::log_mpts>(mpt.log_entries);
  init.set<InitHca::mtt_base>(mtt.base);
  init.set<InitHca::cmpt_base>(cmpt.base);
  init.set<InitHca::log_uars>(static_cast<std::uint8_t>(std::countr_zero(uar_pages)));
  return init;
}

// One block for each bit of the count, as each must be a power of two.
void Icm::donate(CommandOpcode opcode, std::uint64_t pages) {
  std::vector<std::uint8_t> mailbox;
  for (std::uint64_t left = pages; left != 0; left &= left - 1) {
    const auto log_pages = static_cast<std::uint8_t>(std::countr_zero(left));
    const std::uint64_t bytes = std::uint64_t{icm_page_bytes} << log_pages;
    const MapEntry entry = map_entry(0, host_.memory().allocate(bytes, bytes), log_pages);
    mailbox.insert(mailbox.end(), entry.bytes.begin(), entry.bytes.end());
  }
  commands_.require({.opcode = opcode,
                     .in_modifier = static_cast<std::uint32_t>(std::popcount(pages)),
                     .input = mailbox});
}

Errno Icm::map(const IcmTable& table, std::uint32_t first, std::uint32_t count) {
  const std::uint64_t last_chunk = table.address_of(first + count - 1) / chunk_bytes;
  for (std::uint64_t chunk = table.address_of(first) / chunk_bytes; chunk <= last_chunk; ++chunk) {
    if (chunks_.contains(chunk)) continue;
    const host::BusAddress block = host_.memory().allocate(chunk_bytes, chunk_bytes);
    const MapEntry entry = map_entry(chunk * chunk_bytes, block, log_chunk_pages);
    const Errno outcome =
        commands_.run({.opcode = CommandOpcode::map_icm, .in_modifier = 1, .input = entry.bytes});
    if (outcome != Errno::ok) {
      host_.memory().release(block, chunk_bytes);
      return outcome;
    }
    chunks_.emplace(chunk, block);
  }
  return Errno::ok;
}

void Icm::write(std::uint64_t address, ConstBytes bytes) {
  host_.memory().write(chunks_.at(address / chunk_bytes) + address % chunk_bytes, bytes);
}

}  // namespace hcasim::mlx4::driver
