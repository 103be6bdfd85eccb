#include "driver_shim/i40iw/driver/core.h"

#include "driver_shim/i40iw/driver/description.h"
#include "models/host/pages.h"

namespace hcasim::i40iw::driver {
namespace {

HostTables allocate_tables(host::SparseMemory& memory) {
  return {
      .qps = memory.allocate(std::uint64_t{HostTables::qp_entries} * HostTables::qp_bytes),
      .stags = memory.allocate(std::uint64_t{HostTables::stag_entries} * HostTables::stag_bytes),
      .pbles = memory.allocate(std::uint64_t{HostTables::pble_entries} * Pble::size)};
}

}  // namespace

// Contexts share the one page of doorbells, so only their PDs limit them.
Core::Core(host::Host& machine, Card& adapter)
    : host{machine},
      card{adapter},
      command_queue{host.memory().allocate(host::page_size)},
      tables{allocate_tables(host.memory())},
      pbles{host.memory(), tables.pbles, HostTables::pble_entries},
      attributes{describe_device(card)},
      owners{{0, attributes.max_pd}, {first_pd, first_pd + attributes.max_pd}} {
  run([this](hca::Engine& /*engine*/) {
    card.start(tables);
    return hca::CommandStatus::ok;
  });
}

Result<QueueBuffer> Core::map_queue(host::AddressSpace& memory, host::VirtualAddress buffer,
                                    std::uint64_t bytes) {
  if (host::offset_in_page(buffer) != 0) return Errno::einval;
  const auto pages = memory.pin(buffer, bytes, host::Pin::writable);
  if (!pages) return Errno::efault;
  const Result<PblRoom> room = pbles.allocate(pages->size());
  if (!room) {
    memory.unpin(buffer, bytes);
    return room.error();
  }
  const Pbl pbl = pbles.fill(*room, *pages);
  return QueueBuffer{
      .holding = {&memory, buffer, bytes, *room},
      .pages = {.first_translation = pbl.index, .two_level = pbl.level == PblLevel::two_level},
      .first_page = pages->front(),
      .shadow = pages->back()};
}

void Core::release(const Holding& holding) {
  pbles.free(holding.room);
  if (holding.memory != nullptr) holding.memory->unpin(holding.address, holding.pinned_bytes);
}

Errno errno_of(hca::CommandStatus status) {
  if (status == hca::CommandStatus::ok) return Errno::ok;
  return status == hca::CommandStatus::windows_bound ? Errno::ebusy : Errno::einval;
}

}  // namespace hcasim::i40iw::driver
