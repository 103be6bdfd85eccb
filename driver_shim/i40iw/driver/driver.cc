#include "driver_shim/i40iw/driver/driver.h"

#include <mutex>

#include "driver_shim/i40iw/driver/description.h"
#include "models/i40iw/layouts/codes.h"
#include "models/i40iw/layouts/registers.h"

namespace hcasim::i40iw::driver {

Driver::Driver(host::Host& host, Card& card)
    : core_{host, card},
      aeq_{core_, async_events, [this](const Aeqe& entry) { on_async_event(entry); }},
      ceq_{core_, completion_events, [this](const Ceqe& entry) { on_completion_event(entry); }} {}

Result<verbs::PortAttributes> Driver::query_port(std::uint8_t port) {
  if (port != verbs::first_port) return Errno::einval;
  return describe_port(core_.card);
}

Result<verbs::Gid> Driver::query_gid(std::uint8_t port, std::uint32_t index) {
  if (port != verbs::first_port || index != 0) return Errno::einval;
  return describe_gid(core_.card);
}

Result<verbs::ContextInfo> Driver::open_context(host::AddressSpace& memory,
                                                verbs::EventSink& events) {
  const std::scoped_lock lock{mutex_};
  if (core_.health() != Errno::ok) return core_.health();
  const Result<ContextId> id = core_.owners.open(memory, &events);
  if (!id) return id.error();
  return verbs::ContextInfo{.id = *id, .uar_page = doorbell_page, .cqe_bytes = Cqe::size};
}

// Users go before what they use.
Errno Driver::close_context(ContextId context) {
  const std::scoped_lock lock{mutex_};
  if (!core_.owners.has(context)) return Errno::einval;
  qps_.destroy_all(context);
  stags_.destroy_all(context);
  cqs_.destroy_all(context);
  core_.owners.close(context);
  return Errno::ok;
}

// An event for an object that has gone since is dropped.
void Driver::on_completion_event(const Ceqe& entry) {
  const Cqn cqn = entry.get<Ceqe::cqn>();
  if (const auto owner = cqs_.owner_of(cqn)) core_.owners.tell_of_completion(*owner, cqn);
}

void Driver::on_async_event(const Aeqe& entry) {
  async_entries_.emit(entry);
  const std::optional<hca::EventType> type = event_of(entry.get<Aeqe::code>());
  if (!type) return;
  verbs::AsyncEvent event{*type};
  std::optional<ContextId> owner;
  switch (*type) {
    case hca::EventType::port_err:
    case hca::EventType::port_active: event.port = verbs::first_port; [[fallthrough]];
    case hca::EventType::device_fatal: return core_.owners.tell_all(event);
    case hca::EventType::cq_err:
      event.cqn = Cqn{entry.get<Aeqe::number>()};
      owner = cqs_.owner_of(event.cqn);
      break;
    default: event.qpn = Qpn{entry.get<Aeqe::number>()}; owner = qps_.owner_of(event.qpn);
  }
  if (owner) core_.owners.tell(*owner, event);
}

}  // namespace hcasim::i40iw::driver
