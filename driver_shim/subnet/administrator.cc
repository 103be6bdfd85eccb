#include "driver_shim/subnet/administrator.h"

#include <algorithm>
#include <utility>

#include "driver_shim/subnet/paths.h"

namespace hcasim::subnet {
namespace {

template <typename Record>
constexpr std::uint32_t stride_of = round_up(Record::size, 8);

// With no data, and outside any RMPP transfer.
SaMad sa_response(const SaMad& request, Status status) {
  SaMad response = SaMad::of(response_to(request.common(), status));
  std::fill(response.bytes.begin() + SaMad::rmpp_offset, response.bytes.end(), 0);
  response.set<SaMad::component_mask>(request.get<SaMad::component_mask>());
  return response;
}

Mad refusal(const SaMad& request, Status status) { return sa_response(request, status).common(); }

template <typename Record>
SaMad header_for(const SaMad& request) {
  SaMad response = sa_response(request, Status::success);
  response.set<SaMad::record_stride>(stride_of<Record> / 8);
  return response;
}

template <typename Record>
Mad response_with(const SaMad& request, const Record& record) {
  SaMad response = header_for<Record>(request);
  record.store(response.data());
  return response.common();
}

SaClassPortInfo class_port_info() {
  SaClassPortInfo info;
  info.set<SaClassPortInfo::base_version>(1);
  info.set<SaClassPortInfo::class_version>(SaMad::version);
  info.set<SaClassPortInfo::has_multicast>(true);
  info.set<SaClassPortInfo::has_send_only_full_members>(true);
  info.set<SaClassPortInfo::response_time>(packet_lifetime);
  return info;
}

bool node_matches(const NodeRecord& node, const Query<NodeRecord>& query) {
  using R = NodeRecord;
  if ((query.mask & R::description_bit) != 0 &&
      !std::ranges::equal(node.description(), query.record.description())) {
    return false;
  }
  return query.agrees<R::lid, R::base_version, R::class_version, R::node_type, R::ports,
                      R::system_image_guid, R::node_guid, R::port_guid, R::pkeys, R::device_id,
                      R::revision, R::local_port, R::vendor_id>(node);
}

std::vector<NodeRecord> find_nodes(const Directory& directory, const Query<NodeRecord>& query) {
  std::vector<NodeRecord> found;
  for (const auto& [lid, node] : directory.nodes) {
    NodeRecord record;
    record.set<NodeRecord::lid>(lid);
    node.description.store(node.info.store(Bytes{record.bytes}.subspan(NodeRecord::info_offset)));
    if (node_matches(record, query)) found.push_back(record);
  }
  return found;
}

// A real administrator names members only to those who know the SM_Key. Here any key will do.
Groups::Listing listing_for(const SaMad& request) {
  const bool members = request.get<SaMad::sm_key>() != 0 ||
                       Groups::Request::in(request).gives<MemberRecord::port_guid>();
  return members ? Groups::Listing::members : Groups::Listing::groups;
}

}  // namespace

Administrator::Administrator(fabric::LinkKind link) : directory_{.rate = rate_code(link)} {}

void Administrator::remove(Lid lid) {
  const auto node = directory_.nodes.extract(lid);
  if (node) groups_.leave_all(node.mapped().gid());
}

std::vector<Mad> Administrator::answer(Lid from, const Mad& mad) {
  if (!wants_response(mad)) return {};
  if (mad.get<Mad::management_class>() != administration_class) {
    return {response_to(mad, Status::unsupported_attribute)};
  }
  const SaMad request = SaMad::of(mad);
  if (mad.get<Mad::base_version>() != 1 || mad.get<Mad::class_version>() != SaMad::version) {
    return {refusal(request, Status::bad_version)};
  }
  if (request.get<SaMad::rmpp_active>() && request.get<SaMad::rmpp_type>() != RmppType::data) {
    return tables_.on_control(from, request);
  }
  switch (method_of(mad)) {
    case Method::get:
    case Method::get_table: return look_up(from, request);
    case Method::set:
    case Method::remove: return {change_membership(from, request)};
    default: return {refusal(request, Status::unsupported_method)};
  }
}

std::vector<Mad> Administrator::look_up(Lid from, const SaMad& request) {
  switch (request.get<SaMad::attribute>()) {
    case SaAttribute::class_port_info:
      if (method_of(request.common()) != Method::get) break;
      return {response_with(request, class_port_info())};
    case SaAttribute::node_record:
      return report(from, request, find_nodes(directory_, Query<NodeRecord>::in(request)));
    case SaAttribute::path_record:
      return report(from, request, find_paths(directory_, Query<PathRecord>::in(request)));
    case SaAttribute::member_record:
      return report(from, request,
                    groups_.find(Groups::Request::in(request), listing_for(request)));
  }
  return {refusal(request, Status::unsupported_attribute)};
}

// A Get must match exactly one record, and a GetTable any number.
template <typename Record>
std::vector<Mad> Administrator::report(Lid to, const SaMad& request,
                                       const std::vector<Record>& records) {
  if (method_of(request.common()) == Method::get) {
    if (records.size() == 1) return {response_with(request, records.front())};
    return {refusal(request, records.empty() ? Status::no_records : Status::too_many_records)};
  }
  std::vector<std::uint8_t> table(records.size() * stride_of<Record>);
  for (std::size_t index = 0; index < records.size(); ++index) {
    records[index].store(Bytes{table}.subspan(index * stride_of<Record>));
  }
  return tables_.start(to, header_for<Record>(request), std::move(table));
}

Mad Administrator::change_membership(Lid from, const SaMad& request) {
  if (request.get<SaMad::attribute>() != SaAttribute::member_record) {
    return refusal(request, Status::unsupported_attribute);
  }
  const auto change = Groups::Request::in(request);
  const Groups::Outcome outcome = method_of(request.common()) == Method::set
                                      ? groups_.join(from, change)
                                      : groups_.leave(from, change);
  if (const auto* status = std::get_if<Status>(&outcome)) return refusal(request, *status);
  return response_with(request, std::get<MemberRecord>(outcome));
}

}  // namespace hcasim::subnet
