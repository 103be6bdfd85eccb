#include "driver_shim/mthca/driver/driver.h"

#include <mutex>

#include "driver_shim/mellanox/events.h"
#include "driver_shim/mthca/driver/description.h"
#include "models/mthca/layouts/cqe.h"

namespace hcasim::mthca::driver {

Driver::Driver(host::Host& host, Card& card)
    : core_{host, card},
      attributes_{describe_card(card)},
      keys_{core_},
      cqs_{core_},
      srqs_{core_},
      qps_{core_, attributes_, cqs_, srqs_},
      events_{core_, [this](const mellanox::Eqe& eqe) { on_event(eqe); }} {
  const verbs::Gid gid = verbs::gid_of(attributes_.lid);
  card.engine().set_gid({gid.prefix, gid.guid});
}

// Takes the time of one command to the port's management agent.
Errno Driver::ask_about(std::uint8_t port) {
  if (port != verbs::first_port) return Errno::einval;
  const std::scoped_lock lock{mutex_};
  return core_.run([](hca::Engine& /*engine*/) { return Answer{}; });
}

Result<verbs::PortAttributes> Driver::query_port(std::uint8_t port) {
  if (const Errno outcome = ask_about(port); outcome != Errno::ok) return outcome;
  return describe_port(core_.card());
}

Result<verbs::PortCounters> Driver::query_counters(std::uint8_t port) {
  if (const Errno outcome = ask_about(port); outcome != Errno::ok) return outcome;
  return describe_counters(core_.card().engine().counters());
}

Result<verbs::Gid> Driver::query_gid(std::uint8_t port, std::uint32_t index) {
  if (port != verbs::first_port || index >= gid_table_entries) return Errno::einval;
  return index == 0 ? verbs::gid_of(attributes_.lid) : verbs::Gid{};
}

Result<std::uint16_t> Driver::query_pkey(std::uint8_t port, std::uint32_t index) {
  if (port != verbs::first_port || index >= attributes_.max_pkeys) return Errno::einval;
  return pkey_at(index);
}

Result<verbs::ContextInfo> Driver::open_context(host::AddressSpace& memory,
                                                verbs::EventSink& events) {
  const std::scoped_lock lock{mutex_};
  if (core_.card().engine().has_failed()) return Errno::eio;
  const Result<ContextId> id = core_.owners.open(memory, &events);
  if (!id) return id.error();
  return verbs::ContextInfo{
      .id = *id,
      .uar_page = std::uint64_t{raw(core_.doorbell_page(*id))} * uar_page_bytes,
      .cqe_bytes = Cqe::size};
}

// Users go before what they use.
Errno Driver::close_context(ContextId context) {
  const std::scoped_lock lock{mutex_};
  if (!core_.owners.has(context)) return Errno::einval;
  qps_.destroy_all(context);
  srqs_.destroy_all(context);
  keys_.destroy_all(context);
  cqs_.destroy_all(context);
  core_.owners.close(context);
  return Errno::ok;
}

// An event for an object that has gone since is dropped.
void Driver::on_event(const mellanox::Eqe& eqe) {
  using mellanox::Eqe;
  if (eqe.get<Eqe::code>() == mellanox::EventCode::completion) {
    const Cqn cqn = eqe.get<Eqe::cqn>();
    if (const auto owner = cqs_.owner_of(cqn)) core_.owners.tell_of_completion(*owner, cqn);
    return;
  }
  const std::optional<verbs::AsyncEvent> event = mellanox::async_event_of(eqe);
  if (!event) return;
  std::optional<ContextId> owner;
  switch (mellanox::subject_of(event->type)) {
    using enum mellanox::Subject;
    case card: return core_.owners.tell_all(*event);
    case qp: owner = qps_.owner_of(event->qpn); break;
    case cq: owner = cqs_.owner_of(event->cqn); break;
    case srq: owner = srqs_.owner_of(event->srqn); break;
  }
  if (owner) core_.owners.tell(*owner, *event);
}

}  // namespace hcasim::mthca::driver
