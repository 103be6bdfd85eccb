#pragma once

#include <catch2/catch.hpp>
#include <vector>

#include "driver_shim/subnet/administrator.h"

// Requests as Linux makes them, and an administrator that knows two ports.
namespace hcasim::subnet {

using Member = MemberRecord;
using Path = PathRecord;

inline constexpr Lid first_port{1};
inline constexpr Lid second_port{2};
inline constexpr Gid all_hosts{0xff12'401b'ffff'0000, 1};

template <typename Field, typename Record>
void give(Query<Record>& query, typename Field::Type value) {
  query.record.template set<Field>(value);
  query.mask |= Field::mask_bit;
}

inline SaMad sa_request(Method method, SaAttribute attribute) {
  Mad mad;
  mad.set<Mad::base_version>(1);
  mad.set<Mad::management_class>(administration_class);
  mad.set<Mad::class_version>(2);
  mad.set<Mad::method>(raw(method));
  mad.set<Mad::transaction>(0x1234);
  SaMad request = SaMad::of(mad);
  request.set<SaMad::attribute>(attribute);
  return request;
}

template <typename Record>
SaMad sa_request(Method method, const Query<Record>& query) {
  SaMad request = sa_request(method, std::is_same_v<Record, Path>     ? SaAttribute::path_record
                                     : std::is_same_v<Record, Member> ? SaAttribute::member_record
                                                                      : SaAttribute::node_record);
  request.set<SaMad::component_mask>(query.mask);
  query.record.store(request.data());
  return request;
}

inline SaMad ack_of(const SaMad& request, std::uint32_t segment, std::uint32_t window_last) {
  SaMad ack = request;
  ack.set<SaMad::rmpp_version>(1);
  ack.set<SaMad::rmpp_type>(RmppType::ack);
  ack.set<SaMad::rmpp_active>(true);
  ack.set<SaMad::segment>(segment);
  ack.set<SaMad::window_last>(window_last);
  return ack;
}

inline Query<Path> path_query(Lid from, Lid to) {
  Query<Path> query;
  give<Path::sgid_prefix>(query, verbs::default_subnet_prefix);
  give<Path::sgid_guid>(query, verbs::guid_of(from));
  give<Path::dgid_prefix>(query, verbs::default_subnet_prefix);
  give<Path::dgid_guid>(query, verbs::guid_of(to));
  give<Path::full_membership>(query, true);
  give<Path::partition>(query, default_partition);
  return query;
}

// All that a leave gives, and enough to join a group that exists.
inline Query<Member> membership(Lid port, const Gid& mgid, std::uint8_t state = join::full_member) {
  Query<Member> query;
  give<Member::mgid_prefix>(query, mgid.prefix);
  give<Member::mgid_guid>(query, mgid.guid);
  give<Member::port_prefix>(query, verbs::default_subnet_prefix);
  give<Member::port_guid>(query, verbs::guid_of(port));
  give<Member::join_state>(query, state);
  return query;
}

// Enough to make the group.
inline Query<Member> founding(Lid port, const Gid& mgid, std::uint8_t state = join::full_member) {
  Query<Member> query = membership(port, mgid, state);
  give<Member::qkey>(query, 0x0123'4567);
  give<Member::full_membership>(query, true);
  give<Member::partition>(query, default_partition);
  give<Member::service_level>(query, 3);
  give<Member::flow_label>(query, 0x54321);
  give<Member::traffic_class>(query, 0x22);
  return query;
}

inline Node node_at(Lid lid, std::uint8_t mtu = 5) {
  Node node;
  node.info.set<NodeInfo::port_guid>(verbs::guid_of(lid));
  node.description.bytes[0] = static_cast<std::uint8_t>('0' + raw(lid));
  node.port.set<PortInfo::gid_prefix>(verbs::default_subnet_prefix);
  node.port.set<PortInfo::lid>(lid);
  node.port.set<PortInfo::active_mtu>(mtu);
  return node;
}

struct TwoPorts {
  TwoPorts() {
    administrator.add(node_at(first_port));
    administrator.add(node_at(second_port));
  }

  std::vector<Mad> answers(const SaMad& request, Lid from = first_port) {
    return administrator.answer(from, request.common());
  }

  Mad answer(const SaMad& request, Lid from = first_port) {
    const std::vector<Mad> responses = answers(request, from);
    REQUIRE(responses.size() == 1);
    return responses.front();
  }

  template <typename Record>
  Status status(Method method, const Query<Record>& query, Lid from = first_port) {
    return status_of(answer(sa_request(method, query), from));
  }

  template <typename Record>
  Record record(Method method, const Query<Record>& query, Lid from = first_port) {
    const Mad response = answer(sa_request(method, query), from);
    REQUIRE(status_of(response) == Status::success);
    return Record::from(SaMad::of(response).data());
  }

  // Reassembles a table, with a window of one segment.
  template <typename Record>
  std::vector<Record> table(const Query<Record>& query, std::uint64_t sm_key = 0) {
    SaMad request = sa_request(Method::get_table, query);
    request.set<SaMad::sm_key>(sm_key);
    std::vector<std::uint8_t> data;
    SaMad part = SaMad::of(answer(request));
    REQUIRE(part.get<SaMad::rmpp_active>());
    for (std::uint32_t number = 1; !part.get<SaMad::last_segment>(); ++number) {
      data.insert(data.end(), part.data().begin(), part.data().end());
      part = SaMad::of(answer(ack_of(request, number, number + 1)));
    }
    const ConstBytes tail = part.data().first(part.get<SaMad::payload_length>() - 20);
    data.insert(data.end(), tail.begin(), tail.end());

    std::vector<Record> records;
    for (std::size_t at = 0; at < data.size(); at += 8U * part.get<SaMad::record_stride>()) {
      records.push_back(Record::from(ConstBytes{data}.subspan(at)));
    }
    return records;
  }

  Administrator administrator{fabric::LinkKind::fdr};
};

}  // namespace hcasim::subnet
