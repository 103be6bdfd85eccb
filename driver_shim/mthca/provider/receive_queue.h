#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "driver_shim/mthca/provider/context.h"
#include "driver_shim/mthca/provider/slots.h"

namespace hcasim::mthca::provider {

using Receives = std::span<const verbs::ReceiveRequest>;

// ENOMEM: there is no room for the list, or a request has too many SGEs.
Errno check_receives(Receives list, std::uint32_t room, std::uint32_t max_sges);

// Gives Tavor credit for receive WQEs, with one doorbell for every 256.
class Credits {
 public:
  // `number` is a QP's or an SRQ's.
  Credits(Context& context, std::uint32_t number) : context_{context}, number_{number} {}

  void add(std::uint32_t address, std::uint8_t units);
  void ring();

 private:
  Context& context_;
  std::uint32_t number_;
  ReceiveDoorbell doorbell_;
  std::uint32_t count_ = 0;
};

// A QP's own ring of receives.
class ReceiveQueue {
 public:
  ReceiveQueue(Context& context, hca::Qpn qpn, const verbs::QpSpec& spec);

  const Slots& slots() const { return slots_; }
  std::uint32_t room() const { return slots_.count() - posted_.size(); }

  // The requests must fit.
  void post(Receives list);
  std::optional<Posted::Retired> retire(std::uint32_t address) {
    return posted_.retire(slots_, address);
  }
  void reset();

 private:
  void form_ring();
  void chain(std::uint32_t address, std::uint8_t units);
  void write_record();

  Context& context_;
  hca::Qpn qpn_;
  Slots slots_;
  Posted posted_;
  host::VirtualAddress record_;
  bool ring_formed_ = false;
};

}  // namespace hcasim::mthca::provider
