#include <algorithm>

#include "driver_shim/mthca/driver/qps.h"

// Multicast groups.
namespace hcasim::mthca::driver {

// Null unless the QP could be in that group.
Qps::Record* Qps::find_member(Qpn qpn, const verbs::Gid& group, hca::Lid lid) {
  const auto found = records_.find(qpn);
  if (found == records_.end() || found->second.spec.service != hca::Service::ud) return nullptr;
  return verbs::is_multicast(group) && verbs::is_multicast(lid) ? &found->second : nullptr;
}

Errno Qps::attach(Qpn qpn, const verbs::Gid& group, hca::Lid lid) {
  Record* const qp = find_member(qpn, group, lid);
  if (qp == nullptr) return Errno::einval;
  if (qp->groups.contains(group)) return Errno::ok;
  auto& groups = core_.card().tables().groups;
  const Tables::GroupName name{group.prefix, group.guid};
  if (groups.contains(name) ? groups.at(name).size() == max_group_members
                            : groups.size() == max_groups) {
    return Errno::enomem;
  }
  return core_.run([&](hca::Engine& /*engine*/) {
    groups[name].push_back({qpn});
    qp->groups.insert(group);
    return Answer{};
  });
}

Errno Qps::detach(Qpn qpn, const verbs::Gid& group, hca::Lid lid) {
  Record* const qp = find_member(qpn, group, lid);
  if (qp == nullptr || qp->groups.erase(group) == 0) return Errno::einval;
  leave(qpn, group);
  return Errno::ok;
}

void Qps::leave(Qpn qpn, const verbs::Gid& group) {
  core_.tear_down([&](hca::Engine& /*engine*/) {
    auto& groups = core_.card().tables().groups;
    const auto entry = groups.find({group.prefix, group.guid});
    hca::GroupMembers& members = entry->second;
    members.erase(std::ranges::find(members, qpn, &hca::GroupMember::qpn));
    if (members.empty()) groups.erase(entry);
    return Answer{};
  });
}

}  // namespace hcasim::mthca::driver
