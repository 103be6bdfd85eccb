#include "driver_shim/mthca/driver/qps.h"

#include <algorithm>

#include "driver_shim/mthca/driver/description.h"
#include "driver_shim/mthca/driver/qp_context.h"
#include "driver_shim/mthca/geometry.h"
#include "driver_shim/verbs/limits.h"

namespace hcasim::mthca::driver {
namespace {

using hca::QpState;
using verbs::QpRole;

// QP1 on the wire. It is one of the firmware's, so no program's QP has its number.
constexpr Qpn special_qp{qp_table.reserved - 2};

verbs::QpType type_of(hca::Service service) {
  if (service == hca::Service::ud) return verbs::QpType::ud;
  return service == hca::Service::uc ? verbs::QpType::uc : verbs::QpType::rc;
}

// Only the first entry of the GID table is filled.
Errno check_path(const verbs::Path& path) {
  if (path.port != verbs::first_port) return Errno::einval;
  if (!path.grh || path.grh->sgid_index == 0) return Errno::ok;
  return path.grh->sgid_index < gid_table_entries ? Errno::enodata : Errno::einval;
}

}  // namespace

// Late packets for a destroyed QP should not find a new one.
Qps::Qps(Core& core, const verbs::DeviceAttributes& card, Cqs& cqs, Srqs& srqs)
    : core_{core},
      card_{card},
      cqs_{cqs},
      srqs_{srqs},
      numbers_{qp_table.reserved, qp_table.entries,
               verbs::NumberAllocator::Reuse::when_all_have_been_used} {}

bool Qps::is_valid(const verbs::QpSpec& spec) const {
  if (!core_.owners.has(spec.pd)) return false;
  const ContextId context = core_.owners.owner_of(spec.pd);
  return cqs_.owner_of(spec.send_cq) == context && cqs_.owner_of(spec.receive_cq) == context &&
         (!spec.srq || srqs_.owner_of(*spec.srq) == context) &&
         (spec.role != QpRole::general_services || spec.service == hca::Service::ud) &&
         can_follow(core_.chip(), spec.send) && can_follow(core_.chip(), spec.receive) &&
         buffer_bytes(spec) != 0;
}

Result<Qpn> Qps::claim_number(QpRole role) {
  if (role == QpRole::general_services) {
    if (records_.contains(special_qp)) return Errno::ebusy;
    core_.card().engine().set_general_services_qp(special_qp);
    return special_qp;
  }
  const std::optional<std::uint32_t> number = numbers_.allocate();
  if (!number) return Errno::enomem;
  return Qpn{*number};
}

// The card hears of a QP when it leaves RESET.
Result<Qpn> Qps::create(const verbs::QpSpec& spec) {
  if (spec.service == hca::Service::xrc || spec.block_multicast_loopback) return Errno::eopnotsupp;
  if (!is_valid(spec)) return Errno::einval;
  const ContextId context = core_.owners.owner_of(spec.pd);
  const Result<mellanox::QueueMemory> memory = core_.map_queue(
      context, {spec.buffer, buffer_bytes(spec), host::Pin::read_only, spec.doorbell_record},
      !spec.srq);
  if (!memory) return memory.error();
  Result<Qpn> qpn = claim_number(spec.role);
  if (!qpn) {
    core_.mapper.unmap(*memory);
    return qpn;
  }
  records_.emplace(*qpn, Record{context, spec, *memory, blank_attributes()});
  core_.owners.hold(spec.pd);
  cqs_.hold(spec.send_cq);
  cqs_.hold(spec.receive_cq);
  if (spec.srq) srqs_.hold(*spec.srq);
  return qpn;
}

Errno Qps::check(const Record& qp, const verbs::QpAttributes& change) const {
  const QpState from = change.current_state.value_or(qp.attributes.state.value());
  if (!is_valid_change(type_of(qp.spec.service), from, change) ||
      !is_within_limits(change, card_)) {
    return Errno::einval;
  }
  const Errno primary = change.path ? check_path(*change.path) : Errno::ok;
  const auto& alternate = change.alternate_path;
  return primary == Errno::ok && alternate ? check_path(alternate->path) : primary;
}

Errno Qps::modify(Qpn qpn, const verbs::QpAttributes& change) {
  const auto found = records_.find(qpn);
  if (found == records_.end()) return Errno::einval;
  Record& qp = found->second;
  if (const Errno fault = check(qp, change); fault != Errno::ok) return fault;

  const verbs::QpAttributes wanted = merged(qp.attributes, change);
  const QpState to = wanted.state.value();
  hca::QpContext context =
      qp_context(core_.chip(), qp.spec, qp.memory, core_.doorbell_page(qp.context), wanted);
  context.report_drained = change.notify_drained.value_or(false);
  const Errno outcome =
      core_.run([&](hca::Engine& engine) { return Answer{engine.modify_qp(qpn, to, context)}; });
  if (outcome == Errno::ok) qp.attributes = to == QpState::reset ? blank_attributes() : wanted;
  return outcome;
}

// This is also how the driver learns that the card has moved a QP to an error state.
Result<verbs::QpAttributes> Qps::query(Qpn qpn) {
  const auto found = records_.find(qpn);
  if (found == records_.end()) return Errno::einval;
  verbs::QpAttributes& kept = found->second.attributes;
  if (kept.state == QpState::reset) return verbs::QpAttributes{.state = QpState::reset};
  hca::QpProgress progress;
  const Errno outcome = core_.run([&](hca::Engine& engine) {
    progress = engine.query_qp(qpn);
    return Answer{};
  });
  if (outcome != Errno::ok) return outcome;
  kept.state = progress.state;
  verbs::QpAttributes attributes = kept;
  attributes.sq_psn = progress.next_send_psn;
  attributes.rq_psn = progress.next_receive_psn;
  attributes.draining = progress.draining;
  return attributes;
}

Errno Qps::destroy(Qpn qpn) {
  const auto found = records_.find(qpn);
  if (found == records_.end()) return Errno::einval;
  if (!found->second.groups.empty()) return Errno::ebusy;
  remove(qpn);
  return Errno::ok;
}

void Qps::destroy_all(ContextId context) {
  for (const Qpn qpn : verbs::owned_by(context, records_)) remove(qpn);
}

void Qps::remove(Qpn qpn) {
  const Record& qp = records_.at(qpn);
  for (const verbs::Gid& group : qp.groups) leave(qpn, group);
  if (qp.attributes.state != QpState::reset) {
    core_.tear_down(
        [qpn](hca::Engine& engine) { return Answer{engine.modify_qp(qpn, QpState::reset, {})}; });
  }
  core_.mapper.unmap(qp.memory);
  core_.owners.release(qp.spec.pd);
  cqs_.release(qp.spec.send_cq);
  cqs_.release(qp.spec.receive_cq);
  if (qp.spec.srq) srqs_.release(*qp.spec.srq);
  if (qpn != special_qp) numbers_.free(raw(qpn));
  records_.erase(qpn);
}

}  // namespace hcasim::mthca::driver
