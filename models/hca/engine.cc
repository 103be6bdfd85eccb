#include "models/hca/engine.h"

#include <algorithm>
#include <map>
#include <utility>

#include "fabric/port.h"
#include "models/hca/core.h"
#include "models/hca/ib/transport.h"
#include "models/hca/iwarp/transport.h"
#include "models/hca/qp_commands.h"
#include "models/hca/stages/completion_stage.h"
#include "models/hca/stages/doorbell_stage.h"
#include "models/hca/stages/event_stage.h"
#include "models/hca/stages/fault_stage.h"
#include "models/hca/stages/fetch_stage.h"
#include "models/hca/stages/flush_stage.h"
#include "models/hca/stages/retire_stage.h"
#include "models/hca/stages/timer_stage.h"
#include "models/hca/waits.h"

namespace hcasim::hca {
namespace {

std::unique_ptr<Transport> make_transport(Core& core, fabric::Port& port) {
  return is_ethernet(port.link_kind()) ? iwarp::make_transport(core, port)
                                       : ib::make_transport(core, port);
}

}  // namespace

// On any one edge the stages act in this order. So what one hands on can be taken up on the same
// edge by a stage below it, and on the next by a stage above.
struct Engine::Parts {
  Parts(Chip chip, fabric::Port& port)
      : core{std::move(chip)}, transport{make_transport(core, port)} {
    core.transport = transport.get();
    if (port.is_managed()) core.chip.port_state = PortState::down;
    for (const FifoLevel& fifo : core.pipeline.levels()) core.chip.probes.fifos.push_back(fifo);
  }

  Core core;
  FaultStage faults{core};
  TimerStage timers{core};
  DoorbellStage doorbell{core};
  FetchStage fetch{core};
  std::unique_ptr<Transport> transport;
  RetireStage retire{core};
  FlushStage flush{core};
  CompletionStage completion{core};
  EventStage events{core};
};

Engine::Engine(sim::Simulation& simulation, const Config& config, host::Pcie& pcie,
               fabric::Port& port, const Formats& formats)
    : parts_{std::make_unique<Parts>(Chip{.simulation = simulation,
                                          .config = config,
                                          .clock = Clock::from_megahertz(config.clock_mhz),
                                          .pcie = pcie,
                                          .formats = formats,
                                          .lid = port.lid()},
                                     port)} {}

Engine::~Engine() = default;

Clock Engine::clock() const { return parts_->core.chip.clock; }

Probes& Engine::probes() { return parts_->core.chip.probes; }

const Formats& Engine::formats() const { return parts_->core.chip.formats; }

host::Pcie& Engine::pcie() { return parts_->core.chip.pcie; }

const QpContext* Engine::context_of(Qpn qpn) const {
  const QueuePair* qp = parts_->core.find_qp(qpn);
  return qp == nullptr ? nullptr : &qp->context;
}

void Engine::ring(const SendDoorbell& doorbell) {
  parts_->doorbell.accept({doorbell, parts_->core.chip.now()});
}

void Engine::push(const SendDoorbell& doorbell, std::uint16_t counter, ConstBytes wqe) {
  const Chip& chip = parts_->core.chip;
  const auto size =
      static_cast<std::uint32_t>(std::min<std::size_t>(wqe.size(), sim::Buffer::capacity));
  sim::BufferRef copy = chip.simulation.buffers.take();
  std::ranges::copy(wqe.first(size), copy->bytes().begin());
  parts_->doorbell.accept({doorbell, chip.now(), std::move(copy), size, counter});
}

void Engine::ring(const ReceiveDoorbell& doorbell) { parts_->doorbell.accept(doorbell); }

void Engine::arm_cq(DoorbellPage page, Cqn cqn, bool solicited_only,
                    std::optional<std::uint32_t> consumer_index) {
  parts_->completion.arm(page, cqn, solicited_only, consumer_index);
}

void Engine::arm_cq_from_record(DoorbellPage page, Cqn cqn) {
  parts_->completion.arm_from_record(page, cqn);
}

void Engine::advance_cq(DoorbellPage page, Cqn cqn, std::uint32_t count) {
  parts_->completion.advance(page, cqn, count);
}

void Engine::update_eq(Eqn eqn, std::uint32_t consumer_index, bool arm) {
  parts_->events.update(eqn, consumer_index, arm);
}

CommandStatus Engine::modify_qp(Qpn qpn, QpState to, const QpContext& context) {
  return hca::modify_qp(parts_->core, qpn, to, context);
}

QpProgress Engine::query_qp(Qpn qpn) const {
  const QueuePair* qp = parts_->core.find_qp(qpn);
  return qp == nullptr ? QpProgress{} : progress_of(parts_->core, *qp);
}

void Engine::flush_again(Qpn qpn, WorkQueue queue) { hca::flush_again(parts_->core, qpn, queue); }

void Engine::set_subnet_management_qp(std::optional<Qpn> qpn) {
  parts_->core.subnet_management_qp = qpn;
}

void Engine::set_general_services_qp(std::optional<Qpn> qpn) {
  parts_->core.general_services_qp = qpn;
}

iwarp::Connections* Engine::connections() { return parts_->transport->connections(); }

void Engine::set_port_state(PortState state) {
  constexpr std::uint32_t port = 1;
  const bool was_active = std::exchange(parts_->core.chip.port_state, state) == PortState::active;
  if (was_active == (state == PortState::active)) return;
  const EventType change = was_active ? EventType::port_err : EventType::port_active;
  parts_->core.raise({.event = AsyncEvent{change, port}});
}

void Engine::set_pkeys(const PkeyTable& pkeys) { parts_->core.chip.pkeys = pkeys; }

void Engine::set_gid(const Gid& gid) { parts_->core.chip.gid = gid; }

CommandStatus Engine::create_srq(Srqn srqn, const SrqContext& context) {
  return parts_->core.srqs.create(srqn, context);
}

CommandStatus Engine::destroy_srq(Srqn srqn) { return parts_->core.srqs.destroy(srqn); }

CommandStatus Engine::arm_srq(Srqn srqn, std::uint32_t limit) {
  return parts_->core.srqs.arm(srqn, limit);
}

SrqProgress Engine::query_srq(Srqn srqn) const { return parts_->core.srqs.query(srqn); }

CommandStatus Engine::create_cq(Cqn cqn, const CqContext& context) {
  return parts_->completion.create(cqn, context);
}

CommandStatus Engine::destroy_cq(Cqn cqn) { return parts_->completion.destroy(cqn); }

CommandStatus Engine::moderate_cq(Cqn cqn, CqModeration moderation) {
  return parts_->completion.moderate(cqn, moderation);
}

CqResizeResult Engine::begin_cq_resize(Cqn cqn, const Ring& ring) {
  return parts_->completion.begin_resize(cqn, ring);
}

CqResizeResult Engine::commit_cq_resize(Cqn cqn) { return parts_->completion.commit_resize(cqn); }

void Engine::cancel_cq_resize(Cqn cqn) { parts_->completion.cancel_resize(cqn); }

CommandStatus Engine::create_eq(Eqn eqn, const EqContext& context) {
  return parts_->events.create(eqn, context);
}

CommandStatus Engine::destroy_eq(Eqn eqn) { return parts_->events.destroy(eqn); }

void Engine::route_async_events(std::optional<Eqn> eqn) { parts_->events.route_async_events(eqn); }

void Engine::post_event(Eqn eqn, const Event& event) { parts_->core.raise({eqn, event}); }

KeyCommandResult Engine::install_key(std::uint32_t index, const KeyEntry& entry) {
  return parts_->core.key_engine.install(index, entry);
}

KeyCommandResult Engine::remove_key(std::uint32_t index) {
  return parts_->core.key_engine.remove(index);
}

KeyCommandResult Engine::query_key(std::uint32_t index) {
  return parts_->core.key_engine.query(index);
}

void Engine::drop_cached_tables() {
  parts_->core.keys.clear();
  parts_->core.translations.clear();
}

void Engine::note_key_rewritten(std::uint32_t index, const KeyEntry& entry) {
  const Chip& chip = parts_->core.chip;
  const KeyChange change = entry.state == KeyState::valid ? KeyChange::mapped : KeyChange::unmapped;
  chip.probes.key_changed.emit({chip.now(), chip.cycle(), change, index, entry});
}

void Engine::reset() {
  reset_all_qps(parts_->core);
  parts_->core.srqs.clear();
  parts_->faults.revive_card();
  set_subnet_management_qp(std::nullopt);
  set_general_services_qp(std::nullopt);
  parts_->completion.clear();
  parts_->events.clear();
  parts_->core.keys.forget_private_entries();
  drop_cached_tables();
}

const Counters& Engine::counters() const { return parts_->core.chip.counters; }

bool Engine::link_is_up() const { return parts_->core.chip.link_up; }

bool Engine::has_failed() const { return parts_->faults.card_has_failed(); }

void Engine::arm_faults(std::span<const Fault> faults) { parts_->faults.arm(faults); }

std::uint64_t Engine::requests_taken(WorkQueue queue) const {
  return parts_->core.requests_taken.at(raw(queue));
}

bool Engine::has_prospects(Time since) const {
  if (parts_->faults.has_more_to_do() || parts_->transport->has_own_work()) return true;
  return std::ranges::any_of(parts_->core.qps, [this, since](const auto& entry) {
    return hca::has_prospects(*parts_->transport, entry.second, since);
  });
}

std::vector<std::string> Engine::describe_waits() const {
  std::map<Qpn, std::string> waits;
  for (const auto& entry : parts_->core.qps) {
    if (auto wait = describe_wait(*parts_->transport, entry.second))
      waits.emplace(entry.first, std::move(*wait));
  }
  std::vector<std::string> lines;
  lines.reserve(waits.size());
  for (auto& wait : waits) lines.push_back(std::move(wait.second));
  return lines;
}

}  // namespace hcasim::hca
