#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <systemc>
#include <tlm>

#include "driver_shim/verbs/context.h"
#include "scenarios/embed/tlm/fabric.h"

namespace hcasim::embed {

// Stands in for a CPU that runs a ConnectX-3's driver, in a platform that has none. It boots one
// Card and runs programs against the verbs, and reaches that card only through its sockets.
class Processor : public sc_core::sc_module {
 public:
  // Its own memory, which holds the driver's tables, the queues and what programs allocate.
  static constexpr std::uint64_t memory_base = 1ULL << 40;
  static constexpr std::uint64_t memory_size = 2ULL << 40;

  tlm::tlm_initiator_socket<> registers{"registers"};
  // Takes the card's DMA to that memory, with the addresses unchanged.
  tlm::tlm_target_socket<> memory{"memory"};
  sc_core::sc_in<bool> interrupt{"interrupt"};

  // It pays the CPU costs of `node`, and finds that node's card at `card_base` on `registers`.
  Processor(const sc_core::sc_module_name& name, const Fabric& fabric, std::string_view node,
            std::uint64_t card_base = 0);
  ~Processor() override;

  // Starts a simulated thread, once the driver has booted. It may read sc_time_stamp(), notify
  // events and write signals, but it waits by sim::sleep_for(), and never by sc_core::wait().
  void spawn(std::string name, std::function<void()> body);
  // For threads: a new context on the card, which lasts as long as the processor.
  verbs::Context& open();
  // Whether the driver has booted and every thread has returned.
  bool finished() const;

 private:
  class Core;
  std::unique_ptr<Core> core_;
};

}  // namespace hcasim::embed
