#pragma once

#include <cstdint>
#include <vector>

#include "driver_shim/i40iw/driver/pble_pool.h"
#include "driver_shim/verbs/owners.h"
#include "models/host/host.h"
#include "models/i40iw/card.h"

namespace hcasim::i40iw::driver {

using hca::Access;
using hca::Cqn;
using hca::Key;
using hca::Pd;
using hca::Qpn;
using verbs::ContextId;
using verbs::Errno;
using verbs::Result;

// Memory that an object holds: any pinned range of a program's, and any PBL entries.
struct Holding {
  host::AddressSpace* memory = nullptr;
  host::VirtualAddress address{};
  std::uint64_t pinned_bytes = 0;
  PblRoom room;
};

// A queue's buffer, as the card is told of it.
struct QueueBuffer {
  Holding holding;
  hca::PageList pages;
  host::BusAddress first_page{};
  host::BusAddress shadow{};
};

Errno errno_of(hca::CommandStatus status);

// What all parts of the driver share. Making it boots the card.
struct Core {
  Core(host::Host& machine, Card& adapter);

  // Blocks for as long as the card takes to fetch, run and complete one command. `operation` is
  // called when the card would act, and returns an Errno.
  template <typename Operation>
  Errno command(Operation operation) {
    sim::sleep_for(host.cpu().doorbell + host.pcie().latency());
    sim::sleep_until(card.fetch_command(command_queue));
    const Errno outcome = operation(card.engine());
    sim::sleep_until(card.complete_command(command_queue));
    return outcome;
  }
  // For an operation that the card has no reason to refuse. It returns a CommandStatus.
  template <typename Operation>
  void run(Operation operation) {
    const Errno outcome = command([&](hca::Engine& engine) { return errno_of(operation(engine)); });
    invariant(outcome == Errno::ok, "the driver has checked what it asks of the card");
  }
  // EIO after a fatal error.
  Errno health() const { return card.engine().has_failed() ? Errno::eio : Errno::ok; }

  // The shadow area takes the buffer's last page.
  Result<QueueBuffer> map_queue(host::AddressSpace& memory, host::VirtualAddress buffer,
                                std::uint64_t bytes);
  void release(const Holding& holding);

  host::Host& host;
  Card& card;
  host::BusAddress command_queue;
  HostTables tables;
  PblePool pbles;
  verbs::DeviceAttributes attributes;
  verbs::Owners owners;
};

}  // namespace hcasim::i40iw::driver
