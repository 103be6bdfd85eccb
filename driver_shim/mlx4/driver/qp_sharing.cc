#include "driver_shim/mlx4/driver/qps.h"

// QPs that are shared between contexts, and groups that are shared between QPs.
namespace hcasim::mlx4::driver {

Result<Qpn> Qps::create_xrc_receiver(ContextId context, Xrcd domain) {
  if (!uses_.xrc_domains.is_open(context, domain)) return Errno::einval;
  return make(uses_.xrc_domains.receiver_spec(domain), context, domain);
}

Errno Qps::open_xrc_receiver(ContextId context, Xrcd domain, Qpn qpn) {
  const auto found = records_.find(qpn);
  if (found == records_.end() || found->second.facts.xrc_domain != domain ||
      !uses_.xrc_domains.is_open(context, domain)) {
    return Errno::einval;
  }
  if (found->second.holders[context]++ == 0) uses_.xrc_domains.hold(context, domain);
  return Errno::ok;
}

Errno Qps::close_xrc_receiver(ContextId context, Qpn qpn) {
  const auto found = records_.find(qpn);
  if (found == records_.end() || !found->second.facts.xrc_domain ||
      !found->second.holders.contains(context)) {
    return Errno::einval;
  }
  if (--found->second.holders.at(context) == 0) let_go(context, qpn);
  return Errno::ok;
}

bool Qps::may_join(Qpn qpn, const verbs::Gid& group, hca::Lid lid) const {
  const auto found = records_.find(qpn);
  return found != records_.end() && found->second.facts.spec.service == hca::Service::ud &&
         found->second.facts.spec.role != verbs::QpRole::general_services &&
         verbs::is_multicast(group) && verbs::is_multicast(lid);
}

Errno Qps::attach(Qpn qpn, const verbs::Gid& group, hca::Lid lid) {
  if (!may_join(qpn, group, lid)) return Errno::einval;
  return uses_.groups.attach(group, qpn, records_.at(qpn).facts.spec.block_multicast_loopback);
}

Errno Qps::detach(Qpn qpn, const verbs::Gid& group, hca::Lid lid) {
  return may_join(qpn, group, lid) ? uses_.groups.detach(group, qpn) : Errno::einval;
}

}  // namespace hcasim::mlx4::driver
