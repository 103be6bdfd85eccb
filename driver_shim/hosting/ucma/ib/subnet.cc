#include "driver_shim/hosting/ucma/ib/subnet.h"

#include <algorithm>

#include "driver_shim/hosting/uverbs/marshal.h"
#include "driver_shim/subnet/defaults.h"

namespace hcasim::hosting::ucma::ib {
namespace {

constexpr std::size_t first_multicast_lid = 0xc000;

// RFC 4391's mapping, except that rdma_cm's UDP space has a signature of its own.
verbs::Gid group_gid(const cm::Ip& ip, cm::PortSpace space) {
  const verbs::Gid given = uverbs::load_gid(ip.bytes);
  if (ip.version == 6 && (given.prefix >> 32 & 0xfff0'ffff) == 0xff10'a01b) return given;
  const std::uint64_t signature =
      (ip.version == 4 ? 0x4000 : 0x6000) | (space == cm::PortSpace::udp ? 0x01 : 0x1b);
  const std::uint64_t prefix =
      0xff12ULL << 48 | signature << 32 | std::uint64_t{verbs::default_pkey} << 16;
  if (ip.version == 4) return {prefix, ip.low_word() & 0x0fff'ffff};
  return {prefix | (given.prefix & 0xffff), given.guid};
}

}  // namespace

const Port* Subnet::port_at(const SocketAddress& address) const {
  const auto found = ports_.find(address.ipv4().value_or(0));
  return found == ports_.end() ? nullptr : &found->second;
}

Result<verbs::Path> Subnet::path_to_group(const SocketAddress& group, cm::PortSpace space) {
  const auto unused = static_cast<verbs::Lid>(first_multicast_lid + groups_.size());
  const verbs::Gid gid = group.ip.is_any() ? verbs::Gid{subnet::assigned_mgid_prefix, raw(unused)}
                                           : group_gid(group.ip, space);
  if (!groups_.contains(gid) && !verbs::is_multicast(unused)) return Errno::enomem;
  return verbs::Path{.dlid = groups_.try_emplace(gid, unused).first->second,
                     .grh = verbs::GlobalRoute{gid}};
}

std::uint32_t path_mtu(const Port& from, const Port& to) {
  return std::min(from.attributes.active_mtu, to.attributes.active_mtu);
}

// Its rate is left at 0, which lets a QP send as fast as its port.
ib_user_path_rec path_record(const Port& from, const Port& to) {
  constexpr std::uint8_t exactly = 2;
  ib_user_path_rec path{.dlid = htons(raw(to.attributes.lid)),
                        .slid = htons(raw(from.attributes.lid)),
                        .reversible = 1,
                        .mtu = uverbs::mtu_code(path_mtu(from, to)),
                        .pkey = htons(verbs::default_pkey),
                        .numb_path = 1,
                        .mtu_selector = exactly,
                        .packet_life_time_selector = exactly,
                        .packet_life_time = subnet::packet_lifetime};
  uverbs::store_gid(verbs::gid_of(to.attributes.lid), path.dgid);
  uverbs::store_gid(verbs::gid_of(from.attributes.lid), path.sgid);
  return path;
}

}  // namespace hcasim::hosting::ucma::ib
