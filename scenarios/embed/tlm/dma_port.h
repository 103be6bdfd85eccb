#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "models/external/card.h"
#include "scenarios/embed/tlm/card.h"
#include "scenarios/embed/tlm/interrupt_line.h"

namespace hcasim::embed {

// Gives a card's reads, writes and interrupts to the platform, one at a time and in their order.
//
// The card's PCIe model has fixed its times by then, so a slow platform cannot change them. It
// makes the simulation wait instead: for a read's data, and for room behind the posted writes.
class DmaPort final : public sc_core::sc_module, public external::Machine {
 public:
  tlm_utils::simple_initiator_socket<DmaPort> socket{"socket"};

  DmaPort(const sc_core::sc_module_name& name, const sim::Simulation& simulation,
          InterruptLine& line);

  const CardStatistics& statistics() const { return statistics_; }
  // Counts of reads, writes and interrupts together.
  std::uint64_t finished_count() const { return finished_count_; }
  std::uint64_t submitted_count() const { return finished_count_ + transfers_.size(); }

  // These three come from the fabric's thread.
  void read(host::BusAddress address, Bytes into) override;
  void write(host::BusAddress address, ConstBytes from) override;
  void interrupt(std::uint32_t vector) override;

 private:
  static constexpr std::size_t most_posted = 64;

  struct Transfer {
    enum class Kind { read, write, interrupt };

    Kind kind;
    Time due;
    host::BusAddress address{};
    Bytes into;
    std::vector<std::uint8_t> from;
  };

  // Returns once at most `may_remain` transfers are unfinished.
  void submit(Transfer transfer, std::size_t may_remain);
  void serve();
  void perform(Transfer& transfer);
  void access(tlm::tlm_command command, host::BusAddress address, Bytes data);

  const sim::Simulation& simulation_;
  InterruptLine& line_;
  std::deque<Transfer> transfers_;
  std::uint64_t finished_count_ = 0;
  sc_core::sc_event submitted_;
  sc_core::sc_event finished_;
  tlm::tlm_generic_payload payload_;
  CardStatistics statistics_;
};

}  // namespace hcasim::embed
