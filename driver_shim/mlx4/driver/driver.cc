#include "driver_shim/mlx4/driver/driver.h"

#include <mutex>

#include "driver_shim/mellanox/events.h"
#include "models/mlx4/layouts/codes.h"
#include "models/mlx4/layouts/registers.h"

namespace hcasim::mlx4::driver {

Driver::Driver(host::Host& host, hca::Lid lid)
    : host_{host},
      core_{host, lid},
      owners_{{core_.first_uar(), uar_pages},
              {core_.first_pd(), core_.first_pd() + core_.attributes.max_pd}},
      port_{core_},
      groups_{core_},
      keys_{core_, owners_},
      cqs_{core_, owners_},
      xrc_domains_{host.address_space(), core_, owners_, cqs_},
      srqs_{core_, owners_, cqs_, xrc_domains_},
      qps_{{core_, owners_, port_, groups_, cqs_, xrc_domains_, srqs_}} {
  core_.on_event = [this](const Eqe& eqe) { on_event(eqe); };
}

Result<std::uint64_t> Driver::read_clock() {
  ClockRegister clock;
  host_.pcie().peek(control_bar, core_.firmware.get<QueryFw::clock_offset>(), clock.bytes);
  return clock.get<ClockRegister::cycles>();
}

Result<verbs::ContextInfo> Driver::open_context(host::AddressSpace& memory,
                                                verbs::EventSink& events) {
  const std::scoped_lock lock{mutex_};
  if (core_.commands.card_failed()) return Errno::eio;
  const Result<ContextId> id = owners_.open(memory, &events);
  if (!id) return id.error();
  const std::uint32_t uar = owners_.context(*id).doorbell_page;
  const QueryDevCap& can = core_.capabilities;
  const std::uint32_t register_bytes = 1U << can.get<QueryDevCap::log_blueflame_register_bytes>();
  return verbs::ContextInfo{
      .id = *id,
      .uar_page = uar_offset(uar),
      .blueflame_page = blueflame_offset(uar),
      .blueflame_register_bytes = can.get<QueryDevCap::blueflame>() ? register_bytes : 0,
      .cqe_bytes = core_.cqe_bytes()};
}

// Users go before what they use.
Errno Driver::close_context(ContextId context) {
  const std::scoped_lock lock{mutex_};
  if (!owners_.has(context)) return Errno::einval;
  qps_.destroy_all(context);
  srqs_.destroy_all(context);
  xrc_domains_.close_all(context);
  keys_.destroy_all(context);
  cqs_.destroy_all(context);
  owners_.close(context);
  return Errno::ok;
}

// An event for an object that has gone since is dropped.
void Driver::on_event(const Eqe& eqe) {
  if (eqe.get<Eqe::code>() == EventCode::completion) {
    const Cqn cqn = eqe.get<Eqe::cqn>();
    if (const auto owner = cqs_.owner_of(cqn)) owners_.tell_of_completion(*owner, cqn);
    return;
  }
  const std::optional<verbs::AsyncEvent> event = mellanox::async_event_of(eqe);
  if (!event) return;
  std::optional<ContextId> owner;
  switch (mellanox::subject_of(event->type)) {
    using enum mellanox::Subject;
    case card: return owners_.tell_all(*event);
    case qp: return qps_.tell_holders(*event);
    case cq: owner = cqs_.owner_of(event->cqn); break;
    case srq: owner = srqs_.owner_of(event->srqn); break;
  }
  if (owner) owners_.tell(*owner, *event);
}

}  // namespace hcasim::mlx4::driver
