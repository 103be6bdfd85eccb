#include "tests/driver_shim/subnet/requests.h"

namespace hcasim::subnet {
namespace {

struct Multicast : TwoPorts {
  Member join(const Query<Member>& query) {
    return record(Method::set, query, static_cast<Lid>(query.record.port_gid().guid));
  }
  std::size_t group_count() { return table(Query<Member>{}).size(); }
};

TEST_CASE_METHOD(Multicast, "the broadcast group needs no founder, and outlasts its members") {
  const Member member = join(membership(first_port, broadcast_mgid));
  CHECK(member.get<Member::mlid>() == Lid{0xc000});
  CHECK(member.port_gid() == verbs::gid_of(first_port));
  CHECK(status(Method::remove, membership(first_port, broadcast_mgid)) == Status::success);
  CHECK(record(Method::get, Query<Member>{}).mgid() == broadcast_mgid);
}

TEST_CASE_METHOD(Multicast, "a full member makes a group, whose properties later members get") {
  const std::uint8_t state = GENERATE(join::full_member, join::send_only_full_member);
  Query<Member> query = founding(first_port, all_hosts, state);
  give<Member::mtu_selector>(query, Selector::less);
  give<Member::mtu>(query, 4);
  CHECK(join(query).get<Member::join_state>() == state);

  const Member second = join(membership(second_port, all_hosts, join::send_only_non_member));
  CHECK(second.get<Member::mlid>() == Lid{0xc001});
  CHECK(second.get<Member::qkey>() == 0x0123'4567);
  CHECK(second.get<Member::mtu>() == 3);
  CHECK(second.get<Member::mtu_selector>() == Selector::exactly);
  CHECK(second.get<Member::join_state>() == join::send_only_non_member);

  CHECK(status(Method::remove, membership(first_port, all_hosts, state)) == Status::success);
  CHECK(group_count() == 1);
}

TEST_CASE_METHOD(Multicast, "a port's join states add up, and are given up one by one") {
  join(founding(first_port, all_hosts));
  const Query<Member> sender = membership(first_port, all_hosts, join::send_only_full_member);
  CHECK(join(sender).get<Member::join_state>() == 9);
  CHECK(join(sender).get<Member::join_state>() == 9);

  CHECK(record(Method::remove, membership(first_port, all_hosts, 3)).get<Member::join_state>() ==
        1);
  CHECK(status(Method::remove, membership(first_port, all_hosts)) == Status::invalid_request);
  CHECK(record(Method::get, sender).get<Member::join_state>() == 8);
  CHECK(status(Method::remove, sender) == Status::success);
  CHECK(status(Method::get, sender) == Status::no_records);
  CHECK(status(Method::remove, sender) == Status::invalid_request);
}

TEST_CASE_METHOD(Multicast, "making a group takes all of its required components") {
  Query<Member> query = founding(first_port, all_hosts);
  query.mask &= ~(1U << GENERATE(1, 2, 6, 7, 12, 13, 16));
  CHECK(status(Method::set, query) == Status::insufficient_components);
  CHECK(group_count() == 1);
}

TEST_CASE_METHOD(Multicast, "a refused join says why, and makes no group") {
  const auto refusal = [this](const Query<Member>& query) { return status(Method::set, query); };
  CHECK(refusal(founding(first_port, all_hosts, 0)) == Status::invalid_request);
  CHECK(refusal(founding(first_port, all_hosts, join::non_member)) == Status::invalid_request);
  CHECK(refusal(founding(first_port, verbs::gid_of(second_port))) == Status::invalid_gid);
  CHECK(refusal(founding(Lid{9}, all_hosts)) == Status::invalid_gid);
  CHECK(refusal(founding(second_port, all_hosts)) == Status::denied);
  CHECK(refusal(founding(first_port, broadcast_mgid)) == Status::invalid_request);  // its Q_Key

  Query<Member> other_partition = founding(first_port, all_hosts);
  give<Member::partition>(other_partition, 1);
  CHECK(refusal(other_partition) == Status::invalid_request);

  Query<Member> too_fast = founding(first_port, all_hosts);
  give<Member::rate_selector>(too_fast, Selector::exactly);
  give<Member::rate>(too_fast, 16);  // 100 Gb/s
  CHECK(refusal(too_fast) == Status::invalid_request);

  administrator.add(node_at(first_port, 3));
  CHECK(refusal(membership(first_port, broadcast_mgid)) == Status::invalid_request);  // its MTU

  CHECK(group_count() == 1);
  CHECK(table(Query<Member>{}, 1).empty());
}

TEST_CASE_METHOD(Multicast, "a port leaves only a named group, that it is in, for itself") {
  join(membership(second_port, broadcast_mgid));
  CHECK(status(Method::remove, membership(first_port, broadcast_mgid)) == Status::invalid_request);
  CHECK(status(Method::remove, membership(second_port, broadcast_mgid)) == Status::denied);
  Query<Member> nameless = membership(second_port, broadcast_mgid);
  nameless.mask &= ~Member::mgid_guid::mask_bit;
  CHECK(status(Method::remove, nameless, second_port) == Status::insufficient_components);
  CHECK(table(Query<Member>{}, 1).size() == 1);
}

TEST_CASE_METHOD(Multicast, "an MGID of 0 gets a new group each time") {
  const Member one = join(founding(first_port, Gid{}));
  const Member another = join(founding(first_port, Gid{}));
  CHECK(one.mgid().prefix == 0xff12'a01b'fe80'0000);
  CHECK(one.mgid() != another.mgid());
  CHECK(one.get<Member::mlid>() != another.get<Member::mlid>());
}

TEST_CASE_METHOD(Multicast, "a listing names members only for an SM_Key or a port") {
  join(founding(first_port, all_hosts));
  join(membership(second_port, all_hosts));
  Query<Member> by_mlid;
  give<Member::mlid>(by_mlid, Lid{0xc001});
  CHECK(record(Method::get, by_mlid).port_gid() == Gid{});

  const std::vector<Member> members = table(by_mlid, 1);
  REQUIRE(members.size() == 2);
  CHECK(members[1].port_gid() == verbs::gid_of(second_port));
  CHECK(record(Method::get, membership(second_port, all_hosts)).bytes == members[1].bytes);
}

TEST_CASE_METHOD(Multicast, "groups are limited, and a deleted group's MLID is used again") {
  for (std::uint64_t group = 1; group < Groups::max_groups; ++group) {
    join(founding(first_port, {all_hosts.prefix, group}));
  }
  const Query<Member> one_more = founding(first_port, {all_hosts.prefix, 5000});
  CHECK(status(Method::set, one_more) == Status::no_resources);
  CHECK(group_count() == Groups::max_groups);
  CHECK(status(Method::remove, membership(first_port, {all_hosts.prefix, 7})) == Status::success);
  CHECK(join(one_more).get<Member::mlid>() == Lid{0xc007});
}

}  // namespace
}  // namespace hcasim::subnet
