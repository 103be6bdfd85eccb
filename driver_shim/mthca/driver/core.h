#pragma once

#include <cstdint>
#include <functional>

#include "driver_shim/mellanox/mappings.h"
#include "driver_shim/verbs/owners.h"
#include "models/host/host.h"
#include "models/mthca/card.h"

namespace hcasim::mthca::driver {

using hca::Access;
using hca::Cqn;
using hca::Key;
using hca::Pd;
using hca::Qpn;
using hca::Srqn;
using verbs::ContextId;
using verbs::Errno;
using verbs::Result;

inline constexpr hca::Eqn the_eq{1};

// No subnet manager fills in the rest of the table.
constexpr std::uint16_t pkey_at(std::uint32_t index) { return index == 0 ? hca::default_pkey : 0; }

// What a command answers, and when: with `again`, when to repeat it.
struct Answer {
  hca::CommandStatus status = hca::CommandStatus::ok;
  Time at{};
};

// The ways to the card that every kind of object needs.
class Core final : private mellanox::MttTable {
 public:
  using Command = std::function<Answer(hca::Engine&)>;
  using Creation = std::function<hca::CommandStatus(hca::Engine&, std::uint32_t number)>;

  // Lends Arbel the memory for its tables.
  Core(host::Host& host, Card& card);

  host::Host& host() const { return host_; }
  Card& card() const { return card_; }
  Chip chip() const { return card_.chip(); }
  mellanox::MttTable& mtts() { return *this; }

  // Blocks for as long as the firmware takes. EIO once the card has failed.
  Errno run(const Command& command);
  // For freeing, which succeeds whatever the card says.
  void tear_down(const Command& command) { static_cast<void>(run(command)); }

  // By the CPU: through a BAR on Tavor, and to host memory on Arbel.
  void write_table(std::uint64_t offset, ConstBytes bytes);

  // Pins a queue, and on Arbel its doorbell record if it has one.
  Result<mellanox::QueueMemory> map_queue(ContextId context, mellanox::QueuePlace place,
                                          bool has_record);
  // Gives the card a queue under a free number. If that fails, the memory is unpinned.
  Result<std::uint32_t> start_queue(verbs::NumberAllocator& numbers,
                                    const mellanox::QueueMemory& memory, const Creation& create);
  hca::DoorbellPage doorbell_page(ContextId context) const {
    return hca::DoorbellPage{owners.context(context).doorbell_page};
  }

  verbs::Owners owners;
  mellanox::Mapper mapper;

 private:
  void store(std::uint32_t first, ConstBytes entries) override;
  void read_command_register();

  host::Host& host_;
  Card& card_;
};

verbs::NumberAllocator numbers_in(TableSize table);
hca::PageList pages_of(const mellanox::Mapping& mapping);
hca::Ring ring_in(const mellanox::Mapping& buffer, verbs::RingShape shape,
                  std::uint32_t offset = 0);

}  // namespace hcasim::mthca::driver
