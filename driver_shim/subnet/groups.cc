#include "driver_shim/subnet/groups.h"

#include <algorithm>

namespace hcasim::subnet {
namespace {

using Member = MemberRecord;

constexpr std::uint8_t any_full_member = join::full_member | join::send_only_full_member;

Member group_record(const Gid& mgid, Lid mlid, std::uint8_t mtu, std::uint8_t rate) {
  Member group;
  group.set<Member::mgid_prefix>(mgid.prefix);
  group.set<Member::mgid_guid>(mgid.guid);
  group.set<Member::scope>(mgid.prefix >> 48 & 0xf);
  group.set<Member::mlid>(mlid);
  group.set<Member::full_membership>(true);
  group.set<Member::partition>(default_partition);
  group.set<Member::mtu_selector>(Selector::exactly);
  group.set<Member::mtu>(mtu);
  group.set<Member::rate_selector>(Selector::exactly);
  group.set<Member::rate>(rate);
  group.set<Member::lifetime_selector>(Selector::exactly);
  group.set<Member::lifetime>(packet_lifetime);
  return group;
}

Member broadcast_group(std::uint8_t rate) {
  constexpr std::uint8_t mtu_2048 = 4;
  Member group = group_record(broadcast_mgid, fabric::first_multicast_lid, mtu_2048, rate);
  group.set<Member::qkey>(broadcast_qkey);
  return group;
}

Member member_of(Member group, const Gid& port, std::uint8_t join_state) {
  group.set<Member::port_prefix>(port.prefix);
  group.set<Member::port_guid>(port.guid);
  group.set<Member::join_state>(join_state);
  return group;
}

// Whether the group has the properties that the request gives. Its MGID is not one of them.
bool suits(const Member& group, const Groups::Request& request) {
  return request
             .agrees<Member::qkey, Member::mlid, Member::traffic_class, Member::partition,
                     Member::service_level, Member::flow_label, Member::hop_limit, Member::scope>(
                 group) &&
         request.mtu().is_met_by(group.get<Member::mtu>(), mtu_scale()) &&
         request.rate().is_met_by(group.get<Member::rate>(), rate_scale()) &&
         request.lifetime().is_met_by(group.get<Member::lifetime>());
}

Gid mgid_in(const Groups::Request& request) {
  return request.gives<Member::mgid_prefix>() ? request.record.mgid() : Gid{};
}

}  // namespace

Groups::Groups(const Directory& directory) : directory_{directory} {
  groups_[broadcast_mgid].record = broadcast_group(directory.rate);
}

Groups::Outcome Groups::join(Lid requester, const Request& request) {
  if (const Status status = check_member(requester, request); status != Status::success) {
    return status;
  }
  const Node& node = directory_.nodes.at(requester);
  const auto existing = groups_.find(mgid_in(request));
  const Outcome planned =
      existing == groups_.end() ? plan_group(node, request) : existing->second.record;
  const auto* record = std::get_if<Member>(&planned);
  if (record == nullptr) return planned;
  if (!suits(*record, request) || record->get<Member::mtu>() > node.mtu()) {
    return Status::invalid_request;
  }

  Group& group = groups_[record->mgid()];
  group.record = *record;
  std::uint8_t& state = group.members[node.gid()];
  state |= request.get<Member::join_state>();
  return member_of(*record, node.gid(), state);
}

Groups::Outcome Groups::leave(Lid requester, const Request& request) {
  if (!request.gives<Member::mgid_prefix>()) return Status::insufficient_components;
  if (const Status status = check_member(requester, request); status != Status::success) {
    return status;
  }
  const auto found = groups_.find(request.record.mgid());
  if (found == groups_.end()) return Status::invalid_request;
  Group& group = found->second;
  const auto member = group.members.find(request.record.port_gid());
  if (member == group.members.end()) return Status::invalid_request;
  const std::uint8_t given_up = member->second & request.get<Member::join_state>();
  if (given_up == 0) return Status::invalid_request;

  const Member removed = member_of(group.record, member->first, given_up);
  member->second ^= given_up;
  if (member->second == 0) group.members.erase(member);
  if (group.is_deserted()) groups_.erase(found);
  return removed;
}

void Groups::leave_all(const Gid& port) {
  for (auto& [mgid, group] : groups_) group.members.erase(port);
  std::erase_if(groups_, [](const auto& entry) { return entry.second.is_deserted(); });
}

std::vector<MemberRecord> Groups::find(const Request& query, Listing listing) const {
  std::vector<Member> found;
  for (const auto& [mgid, group] : groups_) {
    if (!query.agrees<Member::mgid_prefix, Member::mgid_guid>(group.record)) continue;
    if (!suits(group.record, query)) continue;
    if (listing == Listing::groups) {
      found.push_back(group.record);
      continue;
    }
    for (const auto& [port, state] : group.members) {
      const Member member = member_of(group.record, port, state);
      if (query.agrees<Member::port_prefix, Member::port_guid, Member::join_state>(member)) {
        found.push_back(member);
      }
    }
  }
  return found;
}

bool Groups::Group::is_deserted() const {
  return record.mgid() != broadcast_mgid && std::ranges::none_of(members, [](const auto& member) {
           return (member.second & any_full_member) != 0;
         });
}

Status Groups::check_member(Lid requester, const Request& request) const {
  if (!request.gives<Member::port_prefix, Member::join_state>()) {
    return Status::insufficient_components;
  }
  if (request.get<Member::join_state>() == 0) return Status::invalid_request;
  const Node* node = directory_.find(request.record.port_gid());
  if (node == nullptr) return Status::invalid_gid;
  return node->lid() == requester ? Status::success : Status::denied;
}

// An MGID of 0 asks the administrator to choose one.
Groups::Outcome Groups::plan_group(const Node& founder, const Request& request) const {
  const Gid mgid = mgid_in(request) == Gid{} ? unused_mgid() : mgid_in(request);
  if (!verbs::is_multicast(mgid)) return Status::invalid_gid;
  if ((request.get<Member::join_state>() & any_full_member) == 0) return Status::invalid_request;
  if (!request.gives<Member::qkey, Member::partition, Member::service_level, Member::flow_label,
                     Member::traffic_class>()) {
    return Status::insufficient_components;
  }
  const auto mtu = request.mtu().best_up_to(founder.mtu(), mtu_scale());
  const auto rate = request.rate().best_up_to(directory_.rate, rate_scale());
  if (!mtu || !rate) return Status::invalid_request;
  if (groups_.size() == max_groups) return Status::no_resources;

  Member group = group_record(mgid, unused_mlid(), *mtu, *rate);
  request.copy_to<Member::qkey, Member::service_level, Member::flow_label, Member::traffic_class,
                  Member::hop_limit>(group);
  return group;
}

Lid Groups::unused_mlid() const {
  std::vector<bool> used(max_groups);
  const std::uint16_t first = raw(fabric::first_multicast_lid);
  for (const auto& [mgid, group] : groups_)
    used[raw(group.record.get<Member::mlid>()) - first] = true;
  return static_cast<Lid>(first + (std::find(used.begin(), used.end(), false) - used.begin()));
}

Gid Groups::unused_mgid() const {
  Gid mgid{assigned_mgid_prefix, 1};
  while (groups_.contains(mgid)) ++mgid.guid;
  return mgid;
}

}  // namespace hcasim::subnet
