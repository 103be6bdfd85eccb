#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/hca/config.h"
#include "models/hca/contexts.h"
#include "models/hca/counters.h"
#include "models/hca/events.h"
#include "models/hca/faults.h"
#include "models/hca/formats.h"

namespace hcasim::sim {
struct Simulation;
}
namespace hcasim::host {
class Pcie;
}
namespace hcasim::fabric {
class Port;
}

namespace hcasim::hca {

namespace iwarp {
class Connections;
}

enum class CommandStatus {
  ok,
  again,  // a table entry is on its way from host memory
  bad_index,
  bad_parameter,
  bad_state,
  windows_bound,
  too_small,  // for what a CQ holds
};

struct KeyCommandResult {
  CommandStatus status = CommandStatus::ok;
  Time at{};       // when to try again, or the earliest time to report the result
  KeyEntry entry;  // as it was before the command
};

struct CqResizeResult {
  CommandStatus status = CommandStatus::ok;
  Time at{};                       // as above
  std::uint32_t next_counter = 0;  // of the first CQE that the card will write to the new ring
};

// A doorbell, as it reaches the card.
struct SendDoorbell {
  DoorbellPage page{};
  Qpn qpn{};
  Time sent{};  // when it left the CPU; only for observers
  // For SendLayout::chains. With no count, the chain runs until a WQE names no other.
  WqeLink first;
  std::optional<std::uint32_t> count;
  std::optional<std::uint64_t> first_address;  // in place of its slot; see Ring::slot_at()
};

// For ReceiveNotice::doorbell.
struct ReceiveDoorbell {
  DoorbellPage page{};
  ReceiveQueueId queue;
  std::uint64_t address = 0;  // of the first WQE, as Ring::offset_of() would give it
  std::uint32_t bytes = 0;    // its size
  std::uint32_t count = 0;
};

// The part of a card that is the same for every family: queue pairs, keys, DMA and the transport.
// A front end drives it with typed doorbells and commands, and lends it its Formats.
class Engine {
 public:
  // Keeps references to all but `config`, and does not use `formats` yet.
  Engine(sim::Simulation& simulation, const Config& config, host::Pcie& pcie, fabric::Port& port,
         const Formats& formats);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  Clock clock() const;

  // For observers.
  Probes& probes();
  const Formats& formats() const;
  host::Pcie& pcie();
  // Null if the QP was never used.
  const QpContext* context_of(Qpn qpn) const;

  // Doorbells. One that makes no sense is ignored.
  void ring(const SendDoorbell& doorbell);
  // With a copy of the WQE, and the low 16 bits of its counter.
  void push(const SendDoorbell& doorbell, std::uint16_t counter, ConstBytes wqe);
  void ring(const ReceiveDoorbell& doorbell);
  // The consumer indices are 24 bits wide. Without one, the card goes by what it has been told.
  void arm_cq(DoorbellPage page, Cqn cqn, bool solicited_only,
              std::optional<std::uint32_t> consumer_index);
  // The card reads the CQ's record, for the request and the consumer index.
  void arm_cq_from_record(DoorbellPage page, Cqn cqn);
  // For ConsumerNotice::doorbell: software has read that many more CQEs.
  void advance_cq(DoorbellPage page, Cqn cqn, std::uint32_t count);
  void update_eq(Eqn eqn, std::uint32_t consumer_index, bool arm);

  // Queue pairs. A QP that was never used is in RESET. The front end merges the attributes that
  // a transition changes into the context; going to RESET or ERR ignores it.
  CommandStatus modify_qp(Qpn qpn, QpState to, const QpContext& context);
  QpProgress query_qp(Qpn qpn) const;
  // For FlushStyle::once: another flush CQE, if the QP is in the error state.
  void flush_again(Qpn qpn, WorkQueue queue);
  // The QPs that are QP0 and QP1 on the wire.
  void set_subnet_management_qp(std::optional<Qpn> qpn);
  void set_general_services_qp(std::optional<Qpn> qpn);
  // Null on InfiniBand, where software connects QPs by itself.
  iwarp::Connections* connections();

  // The port. It starts active, or on a managed fabric down, and in only the default partition.
  // Becoming active raises an event, and so does ceasing to be.
  void set_port_state(PortState state);
  void set_pkeys(const PkeyTable& pkeys);
  // Its own address, for global route headers.
  void set_gid(const Gid& gid);

  CommandStatus create_srq(Srqn srqn, const SrqContext& context);
  CommandStatus destroy_srq(Srqn srqn);
  // One event, when a message leaves fewer than `limit` receives.
  CommandStatus arm_srq(Srqn srqn, std::uint32_t limit);
  SrqProgress query_srq(Srqn srqn) const;

  CommandStatus create_cq(Cqn cqn, const CqContext& context);
  CommandStatus destroy_cq(Cqn cqn);
  CommandStatus moderate_cq(Cqn cqn, CqModeration moderation);
  // From the first call until it is committed or cancelled, CQEs wait, so that the front end can
  // prepare the new ring. Call these as those for keys.
  CqResizeResult begin_cq_resize(Cqn cqn, const Ring& ring);
  CqResizeResult commit_cq_resize(Cqn cqn);
  void cancel_cq_resize(Cqn cqn);

  CommandStatus create_eq(Eqn eqn, const EqContext& context);
  CommandStatus destroy_eq(Eqn eqn);
  void route_async_events(std::optional<Eqn> eqn);
  void post_event(Eqn eqn, const Event& event);

  // Keys. Call these from a stage, and again at the time given if the answer is `again`.
  KeyCommandResult install_key(std::uint32_t index, const KeyEntry& entry);
  KeyCommandResult remove_key(std::uint32_t index);
  KeyCommandResult query_key(std::uint32_t index);
  // For when software has rewritten the tables under the caches.
  void drop_cached_tables();
  // Only tells observers that software has mapped or unmapped a key. See Traits::remaps_keys.
  void note_key_rewritten(std::uint32_t index, const KeyEntry& entry);
  // Forgets every queue and cached entry, and a fatal error.
  void reset();

  const Counters& counters() const;
  bool link_is_up() const;
  bool has_failed() const;
  // Their counts and times start now. Earlier faults with a time stay, and the others go.
  void arm_faults(std::span<const Fault> faults);
  // What WorkRequestFault::nth is compared with.
  std::uint64_t requests_taken(WorkQueue queue) const;

  // For telling a stalled run from a slow one. False if, with software idle since `since`, no
  // QP can get any further: all are idle, or retry against a receiver that has been found not
  // ready since then, or wait for an acknowledgement with no timeout; and no fault is to come.
  bool has_prospects(Time since) const;
  // One line for each QP that has unfinished work or is in an error state.
  std::vector<std::string> describe_waits() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hcasim::hca
