#pragma once

#include <cstdint>
#include <optional>

#include "driver_shim/mellanox/mtt_table.h"
#include "driver_shim/verbs/page_layout.h"
#include "models/host/address_space.h"

namespace hcasim::mellanox {

// Memory that an object holds: any pinned range of a program's, and any MTT entries.
struct Mapping {
  host::AddressSpace* memory = nullptr;
  host::VirtualAddress address{};
  std::uint64_t pinned_bytes = 0;
  std::optional<MttRun> mtts;
  std::uint8_t log_page_size = 0;

  std::uint64_t mtt_offset() const { return mtts ? mtts->offset() : 0; }
  // As the context of a queue has it.
  std::uint8_t log_icm_pages() const {
    return static_cast<std::uint8_t>(log_page_size - verbs::log_host_page_size);
  }
};

struct QueueMemory {
  Mapping buffer;
  Mapping record;
  host::BusAddress record_address{};
};

// Where a program keeps a queue.
struct QueuePlace {
  host::VirtualAddress buffer{};
  std::uint64_t bytes = 0;
  host::Pin use = host::Pin::read_only;
  host::VirtualAddress record{};
  std::uint32_t record_bytes = 0;  // 0 if it has no doorbell record
};

// Pins memory, and describes it to the card.
class Mapper {
 public:
  explicit Mapper(MttTable& mtts) : mtts_{mtts} {}

  Result<Mapping> map(host::AddressSpace& memory, host::VirtualAddress address,
                      std::uint64_t length, std::uint64_t iova, host::Pin use);
  Result<QueueMemory> map(host::AddressSpace& memory, const QueuePlace& place);
  void unmap(const Mapping& mapping);
  void unmap(const QueueMemory& queue);

 private:
  MttTable& mtts_;
};

}  // namespace hcasim::mellanox
