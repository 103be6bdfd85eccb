#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>

#include "driver_shim/mellanox/mtt_table.h"
#include "driver_shim/mlx4/driver/commands.h"
#include "models/mlx4/layouts/mailboxes.h"

namespace hcasim::mlx4::driver {

using mellanox::MttRun;

struct IcmTable {
  std::uint64_t base = 0;
  std::uint32_t entry_bytes = 0;
  std::uint8_t log_entries = 0;

  std::uint32_t entries() const { return 1U << log_entries; }
  std::uint64_t bytes() const { return std::uint64_t{entry_bytes} << log_entries; }
  std::uint64_t address_of(std::uint32_t entry) const {
    return base + std::uint64_t{entry} * entry_bytes;
  }
};

// How the driver divides ICM among the card's tables.
struct Profile {
  static constexpr std::uint8_t log_reads_per_qp = 4;

  explicit Profile(const QueryDevCap& capabilities);
  InitHca init_hca() const;

  IcmTable cmpt, mtt, rdmarc, mpt, qpc, auxc, altc, srqc, cqc, eqc, mgm;
  std::uint64_t bytes = 0;
};

// Backs ICM with host memory, a chunk at a time, when it is first needed.
class Icm {
 public:
  Icm(host::Host& host, Commands& commands) : host_{host}, commands_{commands} {}

  // Gives the firmware memory of its own, with MAP_FA or MAP_ICM_AUX. Throws verbs::Error.
  void donate(CommandOpcode opcode, std::uint64_t pages);

  Errno map(const IcmTable& table, std::uint32_t first, std::uint32_t count = 1);
  // The address must be mapped, and the bytes must lie in one page.
  void write(std::uint64_t address, ConstBytes bytes);

 private:
  host::Host& host_;
  Commands& commands_;
  std::unordered_map<std::uint64_t, host::BusAddress> chunks_;
};

// Its entries are written straight into ICM, with no command.
class MttTable final : public mellanox::MttTable {
 public:
  MttTable(Icm& icm, const IcmTable& table, std::uint8_t log_reserved)
      : mellanox::MttTable{table.log_entries, log_reserved}, icm_{icm}, table_{table} {}

 private:
  Errno back(MttRun run) override { return icm_.map(table_, run.first, run.entries()); }
  void store(std::uint32_t first, ConstBytes entries) override {
    icm_.write(table_.address_of(first), entries);
  }

  Icm& icm_;
  IcmTable table_;
};

}  // namespace hcasim::mlx4::driver
