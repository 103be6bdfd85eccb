#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "models/hca/formats.h"
#include "models/host/memory.h"
#include "models/mlx4/capabilities.h"
#include "models/mlx4/group_table.h"

namespace hcasim::mlx4 {

// Where INIT_HCA has put a table.
struct IcmTable {
  std::uint64_t base = 0;
  std::uint32_t entries = 0;
  TableLimits limits{};

  std::uint32_t reserved() const { return 1U << limits.log_reserved; }
  // Of a QP's number or a key's, whose high bits drivers vary.
  std::uint32_t index_for(std::uint32_t number) const { return number & (entries - 1); }
  std::uint64_t bytes() const { return std::uint64_t{entries} * limits.entry_bytes; }
};

struct IcmTables {
  IcmTable qps;
  IcmTable cqs;
  IcmTable eqs;
  IcmTable srqs;
  IcmTable keys;
  IcmTable groups;
  std::optional<std::uint64_t> mtt_base;  // the MTT has no stated end
};

// The card's address space for its tables, and the host memory that the driver has put behind it.
// Addresses and lengths of mappings are whole ICM pages.
class Icm {
 public:
  std::uint64_t size() const { return size_; }
  bool contains(std::uint64_t address, std::uint64_t length) const {
    return address <= size_ && length <= size_ - address;
  }
  // Also unmaps everything.
  void resize(std::uint64_t size);

  // False if the range lies outside, or any of it is mapped already.
  bool map(std::uint64_t address, std::uint64_t length, host::BusAddress memory);
  // Whatever is mapped in the range, which must lie inside.
  void unmap(std::uint64_t address, std::uint64_t length);

  const IcmTables& tables() const { return tables_; }
  void set_tables(const IcmTables& tables) { tables_ = tables; }
  GroupTable& groups() { return groups_; }
  const GroupTable& groups() const { return groups_; }

  std::optional<hca::Extent> locate(const IcmTable& table, std::uint32_t index) const;
  std::optional<host::BusAddress> locate_translation(std::uint64_t index) const;

 private:
  struct Block {
    std::uint64_t length;
    host::BusAddress memory;
  };

  std::optional<host::BusAddress> translate(std::uint64_t address) const;
  void split_at(std::uint64_t address);

  std::uint64_t size_ = 0;
  std::map<std::uint64_t, Block> blocks_;  // by ICM address
  IcmTables tables_;
  GroupTable groups_;  // only commands reach it, so its bytes stay in the model
};

}  // namespace hcasim::mlx4
