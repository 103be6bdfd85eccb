#include "driver_shim/mthca/driver/core.h"

#include <algorithm>
#include <array>

namespace hcasim::mthca::driver {
namespace {

constexpr std::uint8_t log_reserved_translations = 4;

}  // namespace

Core::Core(host::Host& host, Card& card)
    : MttTable{log_translations, log_reserved_translations},
      owners{numbers_in(uar_table), numbers_in(pd_table)},
      mapper{mtts()},
      host_{host},
      card_{card} {
  if (chip() == Chip::arbel) card.tables().base = host.memory().allocate(table_map::bytes);
}

// The first read lets earlier stores reach the card, and the second lets its own writes land.
Errno Core::run(const Command& command) {
  read_command_register();
  sim::sleep_for(card_.command_time());
  Answer answer{hca::CommandStatus::again};
  while (answer.status == hca::CommandStatus::again) {
    if (card_.engine().has_failed()) return Errno::eio;
    answer = command(card_.engine());
    sim::sleep_until(std::max(answer.at, sim::now() + Time{1}));
  }
  read_command_register();
  return answer.status == hca::CommandStatus::ok ? Errno::ok : Errno::einval;
}

void Core::read_command_register() {
  std::array<std::uint8_t, 4> word{};
  host_.pcie().mmio_read(control_bar, command_status_offset, word);
}

void Core::write_table(std::uint64_t offset, ConstBytes bytes) {
  if (chip() == Chip::tavor) {
    host_.pcie().mmio_write(table_bar, offset, bytes);
  } else {
    host_.memory().write(card_.tables().base.value() + offset, bytes);
  }
}

void Core::store(std::uint32_t first, ConstBytes entries) {
  write_table(table_map::translation(first), entries);
}

Result<mellanox::QueueMemory> Core::map_queue(ContextId context, mellanox::QueuePlace place,
                                              bool has_record) {
  place.record_bytes = has_record && chip() == Chip::arbel ? DoorbellRecord::size : 0;
  return mapper.map(*owners.context(context).memory, place);
}

Result<std::uint32_t> Core::start_queue(verbs::NumberAllocator& numbers,
                                        const mellanox::QueueMemory& memory,
                                        const Creation& create) {
  const std::optional<std::uint32_t> number = numbers.allocate();
  const Errno outcome =
      number ? run([&](hca::Engine& engine) { return Answer{create(engine, *number)}; })
             : Errno::enomem;
  if (outcome == Errno::ok) return *number;
  if (number) numbers.free(*number);
  mapper.unmap(memory);
  return outcome;
}

verbs::NumberAllocator numbers_in(TableSize table) { return {table.reserved, table.entries}; }

hca::PageList pages_of(const mellanox::Mapping& mapping) {
  return {.first_translation = mapping.mtts ? mapping.mtts->first : 0,
          .page_shift = mapping.log_page_size};
}

hca::Ring ring_in(const mellanox::Mapping& buffer, verbs::RingShape shape, std::uint32_t offset) {
  return {pages_of(buffer), offset, shape.entries(), shape.stride()};
}

}  // namespace hcasim::mthca::driver
