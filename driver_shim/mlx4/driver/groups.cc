#include "driver_shim/mlx4/driver/groups.h"

#include <algorithm>
#include <utility>

#include "models/mlx4/layouts/multicast.h"

namespace hcasim::mlx4::driver {
namespace {

template <typename Chain>
std::size_t place_in(const Chain& chain, const verbs::Gid& gid) {
  return std::ranges::find(chain, gid, &Chain::value_type::gid) - chain.begin();
}

}  // namespace

Groups::Groups(Core& core)
    : core_{core}, overflow_{core.profile.mgm.entries() / 2, core.profile.mgm.entries()} {}

Errno Groups::attach(const verbs::Gid& gid, Qpn qpn, bool block_loopback) {
  if (!core_.capabilities.get<QueryDevCap::ud_multicast>()) return Errno::eopnotsupp;
  const bool is_new = !hashes_.contains(gid);
  if (const Errno created = is_new ? create(gid) : Errno::ok; created != Errno::ok) return created;
  Chain& chain = chains_.at(hashes_.at(gid));
  const std::size_t place = place_in(chain, gid);
  auto& members = chain[place].members;
  if (members.contains(qpn)) return Errno::ok;
  if (members.size() == core_.attributes.max_mcast_qp_attach) return Errno::enomem;
  members.emplace(qpn, block_loopback);
  memberships_[qpn].insert(gid);

  // An entry is complete before the chain leads to it.
  Errno outcome = write(chain, place);
  if (outcome == Errno::ok && is_new && place != 0) outcome = write(chain, place - 1);
  if (outcome != Errno::ok) remove(gid, qpn);
  return outcome;
}

// With no members, and not yet written.
Errno Groups::create(const verbs::Gid& gid) {
  GroupName name;
  name.set<GroupName::prefix>(gid.prefix);
  name.set<GroupName::guid>(gid.guid);
  const Result<std::uint64_t> hashed =
      core_.commands.call({.opcode = CommandOpcode::mgid_hash, .input = name.bytes});
  if (!hashed) return hashed.error();
  const auto hash = static_cast<std::uint32_t>(*hashed);

  std::uint32_t entry = hash;
  if (chains_.contains(hash)) {
    const Result<std::uint32_t> spare = core_.claim(overflow_, core_.profile.mgm);
    if (!spare) return spare.error();
    entry = *spare;
  } else if (const Errno mapped = core_.icm.map(core_.profile.mgm, hash); mapped != Errno::ok) {
    return mapped;
  }
  chains_[hash].push_back({entry, gid});
  hashes_.emplace(gid, hash);
  return Errno::ok;
}

Errno Groups::detach(const verbs::Gid& gid, Qpn qpn) {
  if (!has_member(qpn) || !memberships_.at(qpn).contains(gid)) return Errno::einval;
  remove(gid, qpn);
  return Errno::ok;
}

void Groups::detach_from_all(Qpn qpn) {
  while (has_member(qpn)) remove(verbs::Gid{*memberships_.at(qpn).begin()}, qpn);
}

// Only a card that has failed refuses these writes, and it delivers nothing more.
void Groups::remove(const verbs::Gid& gid, Qpn qpn) {
  memberships_.at(qpn).erase(gid);
  if (memberships_.at(qpn).empty()) memberships_.erase(qpn);
  const std::uint32_t hash = hashes_.at(gid);
  Chain& chain = chains_.at(hash);
  const std::size_t place = place_in(chain, gid);
  chain[place].members.erase(qpn);
  if (!chain[place].members.empty()) return static_cast<void>(write(chain, place));

  hashes_.erase(gid);
  if (chain.size() == 1) {
    chains_.erase(hash);
    return static_cast<void>(write(Group{hash}, 0));
  }
  // The first entry of a chain cannot move, so the second group moves into it.
  if (place == 0) std::swap(chain[0].entry, chain[1].entry);
  overflow_.free(chain[place].entry);
  chain.erase(chain.begin() + static_cast<std::ptrdiff_t>(place));
  static_cast<void>(write(chain, place == 0 ? 0 : place - 1));
}

Errno Groups::write(const Chain& chain, std::size_t place) {
  return write(chain[place], place + 1 < chain.size() ? chain[place + 1].entry : 0);
}

Errno Groups::write(const Group& group, std::uint32_t next) {
  GroupHeader header;
  header.set<GroupHeader::next>(next);
  header.set<GroupHeader::members>(static_cast<std::uint32_t>(group.members.size()));
  header.set<GroupHeader::prefix>(group.gid.prefix);
  header.set<GroupHeader::guid>(group.gid.guid);
  std::vector<std::uint8_t> mailbox(core_.profile.mgm.entry_bytes);
  Bytes rest = header.store(mailbox);
  for (const auto& [qpn, blocks_loopback] : group.members) {
    GroupMember member;
    member.set<GroupMember::qpn>(qpn);
    member.set<GroupMember::block_loopback>(blocks_loopback);
    rest = member.store(rest);
  }
  return core_.commands.run(
      {.opcode = CommandOpcode::write_mcg, .in_modifier = group.entry, .input = mailbox});
}

}  // namespace hcasim::mlx4::driver
