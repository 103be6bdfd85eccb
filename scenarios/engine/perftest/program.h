#pragma once

#include <cstdint>
#include <optional>

#include "driver_shim/verbs/context.h"
#include "scenarios/engine/scenario_workloads.h"

namespace hcasim::scenarios {
class Node;
class System;
}  // namespace hcasim::scenarios

namespace hcasim::scenarios::perftest {

// One end of a test: a QP, and one region whose first half is the source of its data and whose
// second half is the sink of its peer's. Whatever goes wrong throws Failure or verbs::Error.
class Program {
 public:
  Program(System& system, NodeIndex node, const PerftestSettings& settings);
  static void connect(Program& client, Program& server);

  const PerftestSettings& settings() const { return settings_; }
  Program& peer() const { return *peer_; }
  host::SimulatedAddressSpace& memory() const { return context_.memory(); }
  Time poll_cost() const { return context_.cpu().poll; }

  // Where message `number`, from 0, leaves and arrives.
  host::VirtualAddress source(std::uint64_t number = 0) const;
  host::VirtualAddress sink(std::uint64_t number = 0) const;

  // How many such places the messages take turns through.
  std::uint64_t slots() const { return slots_; }

  // Its id is `number`.
  verbs::SendRequest request(std::uint64_t number, bool signaled) const;
  void post(std::span<const verbs::SendRequest> list);
  // Each gives the id of a successful completion.
  std::uint64_t await_send();
  std::optional<std::uint64_t> poll_send();

  // Keeps `rx_depth` receives posted, until there has been one for each iteration.
  void post_receives();
  void await_receive();

  // The sink must hold what the peer's source does, wherever a message has arrived.
  void verify_sink() const;

 private:
  std::uint64_t offset_of(std::uint64_t number) const { return number % slots_ * stride_; }
  verbs::Completion await(verbs::Cq& cq, std::string_view what);
  void fill_source();

  System& system_;
  Node& node_;
  const PerftestSettings& settings_;
  std::uint64_t stride_;
  std::uint64_t slots_;
  verbs::Context& context_;
  verbs::Region region_;
  verbs::Cq& send_cq_;
  verbs::Cq& receive_cq_;
  verbs::Qp& qp_;
  Program* peer_ = nullptr;
  std::uint64_t receives_posted_ = 0;
  std::uint64_t receives_completed_ = 0;
};

// The verb that a test is of.
verbs::Opcode opcode_of(PerftestKind test);

}  // namespace hcasim::scenarios::perftest
