#include "models/mlx4/group_table.h"

#include <algorithm>
#include <boost/crc.hpp>

namespace hcasim::mlx4 {
namespace {

hca::GroupMembers members_in(ConstBytes entry) {
  hca::GroupMembers members(GroupHeader::from(entry).get<GroupHeader::members>());
  entry = entry.subspan(GroupHeader::size);
  for (hca::GroupMember& member : members) {
    const auto word = GroupMember::from(entry);
    member = {word.get<GroupMember::qpn>(), word.get<GroupMember::block_loopback>()};
    entry = entry.subspan(GroupMember::size);
  }
  return members;
}

}  // namespace

void GroupTable::resize(std::uint32_t hashed_entries, std::uint32_t entry_bytes) {
  hashed_entries_ = hashed_entries;
  entry_bytes_ = entry_bytes;
  entries_.clear();
}

std::uint32_t GroupTable::hash(const hca::Gid& group) const {
  GroupName name;
  name.set<GroupName::prefix>(group.prefix);
  name.set<GroupName::guid>(group.guid);
  boost::crc_16_type crc;
  crc.process_bytes(name.bytes.data(), name.bytes.size());
  return crc.checksum() % hashed_entries_;
}

bool GroupTable::write(std::uint32_t index, ConstBytes entry) {
  const std::uint32_t members = GroupHeader::from(entry).get<GroupHeader::members>();
  if (GroupHeader::size + members * GroupMember::size > entry_bytes_) return false;
  entries_[index].assign(entry.begin(), entry.begin() + entry_bytes_);
  return true;
}

void GroupTable::read(std::uint32_t index, Bytes entry) const {
  std::ranges::fill(entry.first(entry_bytes_), 0);
  if (const auto found = entries_.find(index); found != entries_.end()) {
    std::ranges::copy(found->second, entry.begin());
  }
}

hca::GroupMembers GroupTable::members_of(const hca::Gid& group) const {
  auto entry = entries_.find(hash(group));
  // A chain that is longer than the table has a loop.
  for (std::size_t steps = 0; entry != entries_.end() && steps < entries_.size(); ++steps) {
    const auto header = GroupHeader::from(entry->second);
    const hca::Gid named{header.get<GroupHeader::prefix>(), header.get<GroupHeader::guid>()};
    if (named == group && header.get<GroupHeader::protocol>() == 0)
      return members_in(entry->second);
    if (header.get<GroupHeader::next>() == 0) break;
    entry = entries_.find(header.get<GroupHeader::next>());
  }
  return {};
}

}  // namespace hcasim::mlx4
